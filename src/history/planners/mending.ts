/** What every run without a source starts from. */

import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { locateTarget, withKey } from "../ledger/open-target.ts";
import { againstLedger, hiddenTargetRows } from "../load/definition-blockers.ts";
import { isUsedAs, type LoadColumn, type RowShape } from "../load/load.ts";
import { lookInside } from "../load/open-load.ts";
import { shapeOfHistory } from "../load/resolve-load.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import { putBack } from "../patch/put-back.ts";
import type { Stage } from "../patch/stage.ts";
import { rowsOfKeys } from "../patch/steps.ts";
import { comparedColumns } from "../read/read-history.ts";
import { reversedFlags } from "../table/flags.ts";
import { type Moment, readClock } from "../table/moments.ts";
import { isOpen, storedEndOf } from "../table/periods.ts";
import { historySettings } from "../table/settings.ts";
import type { History } from "../table/target.ts";
import { assemblePatch, type Particulars } from "./assemble.ts";
import type { Planned, Work } from "./planner.ts";

/** The work of a mend. */
export interface Mending extends Work {
  readonly history: History;
  readonly clock: Moment;
}

/** Opens a history that exists, and puts its settings in force. In one that `mayBeDamaged`, a stray tombstone proves nothing. */
export async function openMending(
  stage: Stage,
  options: HistoryOptions,
  { previewed }: StagingOptions,
  mayBeDamaged: boolean = false,
): Promise<Mending> {
  const { db } = stage;
  const { target, hasRows } = await lookInside(db, await locateTarget(db, options));
  const { table } = target;
  if (!table) throw await unknownTable(db, target.name, options.locate?.("target"));
  if (table.rowSecurity) throw new Refusal(hiddenTargetRows(target));
  const history = withKey({ ...target, table }, options);
  await refuseOtherHistory(db, history, options);
  await db.script(historySettings(history.timeZone, history.workMem));
  const reversed = hasRows && !mayBeDamaged && !history.ledger.lastLoad ? await reversedFlags(db, history) : undefined;
  if (reversed) throw new Refusal(reversed);
  const shape = shapeOfHistory(history, await comparedColumns(db, history));
  return { stage, history, shape, hasRows, previewed, clock: await readClock(db, history) };
}

/** A mend must see the table as its loads did, or it would touch other keys and times, or pass the ledger by. */
async function refuseOtherHistory(db: Connection, history: History, options: HistoryOptions): Promise<void> {
  const { table, ledger, keyColumns } = history;
  const kept = ledger.lastLoad?.keyColumns;
  if (!kept) {
    const { rows } = await db.query("SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = $1", [table.oid]);
    const what = table.kind.endsWith("view") ? `a ${table.kind}` : rows[0] && `a part of ${rows[0][0]}`;
    if (!what) return;
    const cause = `${displayName(history.name)} is ${what}.`;
    throw new Refusal({ code: "bad_target", cause, fix: "Name the history's own table." });
  }
  // A key column that was renamed by hand is for `rename` to pick up.
  const key = kept.every((name) => namesOf(table.columns).includes(name)) ? namesOf(keyColumns) : kept;
  const problems = againstLedger(options, history, key);
  if (problems.length > 0) throw new Refusal(problems);
}

/** The same work with other uses for the columns that rows hold. Only a difference in `data` parts two versions. */
export function withUses(mending: Mending, useOf: (column: LoadColumn) => LoadColumn["use"]): Mending {
  const { shape } = mending;
  // A mend is its own source, and may bring NULL to any column.
  const recast = new Map(
    shape.storedColumns.map((column) => [
      column,
      column.use === "hash" ? column : { ...column, use: useOf(column), source: { ...column, notNull: false } },
    ]),
  );
  const all = [...recast.values()];
  const valueColumns = all.filter(isUsedAs("data", "ignore", "inplace"));
  const recastShape: RowShape = {
    ...shape,
    valueColumns,
    storedColumns: [...valueColumns, ...all.filter((column) => !valueColumns.includes(column))],
    hashedColumns: shape.hashedColumns.map((column) => recast.get(column) ?? column),
  };
  return { ...mending, shape: recastShape };
}

/** The ledger goes on telling how loads read the table, whatever uses this run gave its columns. */
export async function assembleMend(
  mending: Mending,
  planned: Planned,
  particulars: Pick<Particulars, "about" | "leaveOut">,
): Promise<Patch> {
  const { stage, history, clock } = mending;
  const shape = history.ledger.lastLoad?.shape;
  // The keys' own rows tell how an open one ends, or else the ledger. Any other open row may lie at the table's far end.
  const { rows } = await stage.db.query(
    `SELECT ${storedEndOf(history, "t")}::text FROM ${rowsOfKeys(history, planned.key, planned.keys)} WHERE ${isOpen(history, "t")} LIMIT 1`,
  );
  const survey = rows[0] || shape ? { openEnd: rows[0]?.[0] } : undefined;
  // A run on top would hide that the table has lost others.
  const lost = mending.hasRows ? await putBack(stage.db, history) : undefined;
  const about = { ...particulars.about, blockers: [...(lost ? [lost] : []), ...(particulars.about.blockers ?? [])] };
  return assemblePatch(mending, planned, { ...particulars, about, clock, survey, entry: shape && { shape } });
}
