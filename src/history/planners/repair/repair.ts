/** Mends what `check` finds, and joins equal neighbours. */
import type { Definition, HistoryOptions } from "../../../definition/definition.ts";
import { type Problem, Refusal } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { matchColumn, namesOf } from "../../../warehouse/catalog/column-name.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { arrayLiteral, displayName, literal, qualified } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import { stands } from "../../ledger/find-ledger.ts";
import { ledgerSightings } from "../../ledger/sightings.ts";
import { evidence, underOwnNames } from "../../patch/evidence.ts";
import type { Patch, StagingOptions } from "../../patch/patch.ts";
import { putBack } from "../../patch/put-back.ts";
import type { Stage } from "../../patch/stage.ts";
import { changeKey, countsOf, isKept } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import { refuseReversedFlags } from "../../read/read-history.ts";
import { comparableList } from "../../table/comparing.ts";
import { assemblePatch } from "../assemble.ts";
import { type Mending, openMending } from "../mending.ts";
import type { Stamp } from "../row-values.ts";
import { nextInLine } from "../undo-run.ts";
import { markOf } from "./disputes.ts";
import { type Fates, type Mended, type Obstacle, type Removal, stageFates } from "./fates.ts";
import { repairSteps, resumedSql, stageRepairChanges } from "./repair-steps.ts";

export interface RepairOptions {
  readonly merge?: boolean;
  /** Tells which columns are ignored now; else the ledger does. */
  readonly definition?: Pick<Definition, "ignoreColumns">;
  /** The marks of the rows to keep, where rows of one start disagree. */
  readonly keep?: readonly string[];
  readonly dropFuture?: boolean;
  readonly note?: string;
  /** Hears of the keys that stay as they are, each time that it is planned. */
  onLeft?(problems: readonly Problem[]): void;
}

/** What is done to one row, and to several. */
const RULES: Readonly<Record<Removal | Mended, readonly [string, string]>> = {
  copy: ["copy goes", "copies go"],
  unpicked: ["row gives way to the one picked", "rows give way to those picked"],
  empty: ["empty or negative period goes", "empty or negative periods go"],
  future: ["row that starts in the future goes", "rows that start in the future go"],
  tombstone: ["tombstone with no version before it goes", "tombstones with no version before them go"],
  merged: ["version merges into the one before", "versions merge into those before"],
  start: ["row with no start gets -infinity", "rows with no start get -infinity"],
  shortened: ["version ends where a later one starts", "versions end where later ones start"],
  resumed: ["version carries on after one inside it", "versions carry on after ones inside them"],
  lengthened: ["version lasts longer", "versions last longer"],
  flags: ["row has its flags or reasons set right", "rows have their flags or reasons set right"],
};

const OBSTACLES: Readonly<Record<Obstacle, { readonly why: string; readonly fix: string }>> = {
  disputed_start: {
    why: "rows of one start disagree",
    fix: "Pick one of each on the Check screen, or give its mark to --keep.",
  },
  future_row: {
    why: "a period starts or ends in the future",
    fix: "Set time_zone if they are in another zone, or end_of_time if that date marks open versions. If they are mistakes, --drop-future removes rows that start there and reopens those that end there.",
  },
  referenced_row: {
    why: "a foreign key needs a row that would go",
    fix: "Point those references at the row that stays, and repair again.",
  },
  unmerged: { why: "a foreign key needs a row that repeats the one before", fix: "" },
};

export async function stageRepair(
  stage: Stage,
  options: HistoryOptions,
  staging: StagingOptions,
  repair: RepairOptions,
): Promise<Patch> {
  const { db } = stage;
  const work = await openMending(stage, options, staging, true);
  const { history, shape, clock } = work;
  await refuseReversedFlags(db, history);
  stage.progress("Checking every version");
  const ignored = repair.merge ? await ignoredColumns(work, repair) : [];
  const mergeBy = shape.valueColumns.filter((column) => column.use !== "inplace" && !ignored.includes(column));
  const { keep = [], dropFuture = false } = repair;
  const found = await stageFates(work, { keep, dropFuture, mergeBy: repair.merge ? mergeBy : undefined });
  const { key, fates } = found;
  await refuseUnknownMarks(db, found, keep);
  const left = await keysLeft(work, found);
  repair.onLeft?.(left.flatMap(({ code, ...problem }) => (code === "unmerged" ? [] : { code, ...problem })));
  const names = keyNames(key.columns);
  const keys = await stage.table("keys", `SELECT DISTINCT ON (key_id) key_id, ${names.join(", ")} FROM ${fates}`, [
    "key_id",
    ...names,
  ]);
  const leaves = left.map(({ cause, fix }) => `${cause} ${fix}`.trim());
  if (keys.count === 0) {
    const cause = `${displayName(history.name)} has nothing ${left.length > 0 ? "that a repair can mend" : "to repair"}.`;
    throw new Refusal({ code: "nothing_to_repair", cause, fix: leaves.join(" ") });
  }

  const memory = repair.merge ? await lostBoundaries(work, fates) : undefined;
  // A run on top of it would hide that the table has lost others. Damage that is back after a repair only looks so.
  const lost = (await nextInLine(db, history))?.kind === "repair" ? undefined : await putBack(db, history);
  let signed: Stamp | undefined;
  const steps = (stamp: Stamp): ReturnType<typeof repairSteps> => {
    signed = stamp;
    return repairSteps(work, stamp, fates);
  };
  const patch = await assemblePatch(
    work,
    { key, keys: keys.name, changes: fates, values: resumedSql(work, fates), memory, steps },
    {
      clock,
      mendsFaults: true,
      entry: history.ledger.lastLoad && { shape: history.ledger.lastLoad.shape },
      about: {
        kind: "repair",
        source: "repair",
        at: clock.exact,
        details: { note: repair.note },
        blockers: lost ? [lost] : [],
      },
      async judge(reviewing, { leftOut, tallies }) {
        const done = await reviewing.records<{ why: Removal | Mended; count: number }>(
          `SELECT why, count(*) FROM ${fates} c WHERE why IS NOT NULL AND ${isKept(leftOut)} GROUP BY why`,
        );
        const countOf = (why: string): number => done.find((each) => each.why === why)?.count ?? 0;
        const rules = Object.entries(RULES).flatMap(([why, words]) =>
          countOf(why) ? counted(countOf(why), ...words) : [],
        );
        // A row that is removed and put back has at most been altered.
        const { inserted: added, updated: altered, deleted: removed } = countsOf(tallies, 0);
        const notices = [
          ...leaves,
          ...(rules.length > 0 ? [`${rules.join("; ")}.`] : []),
          ...(countOf("merged") > 0 ? mergeNotices(work, ignored) : []),
        ];
        return { rows: { added, altered, removed }, notices };
      },
    },
  );
  return { ...patch, changes: await stageRepairChanges(work, signed as Stamp, fates) };
}

/** A column that no one has said to ignore keeps two versions apart, also one that no load compares. */
async function ignoredColumns({ stage, history, shape }: Mending, { definition }: RepairOptions): Promise<Column[]> {
  const { ledger } = history;
  const [last] =
    definition || !ledger.lastLoad
      ? []
      : await stage.db.records<{ names: string[] | null }>(
          `SELECT shape -> 'ignoredColumns' AS names FROM ${qualified(ledger.runs)} r
           WHERE ${stands(ledger, "r")} AND kind = 'load' AND scope IS NULL ORDER BY run DESC LIMIT 1`,
        );
  return (definition?.ignoreColumns ?? last?.names ?? []).flatMap(
    (name) => matchColumn(shape.valueColumns, name) ?? [],
  );
}

/** A later backfill must still stop where the key was once seen. The ledger tells the times of its own loads. */
async function lostBoundaries({ stage, history }: Mending, fates: string): Promise<string> {
  const loads = (await ledgerSightings(stage.db, history.ledger, "-infinity", null)).filter(
    ({ saw }) => saw !== "none",
  );
  const known = `${arrayLiteral(loads.map(({ at }) => at))}::timestamptz[]`;
  return `(SELECT key_id, ${keyNames(history.keyColumns).join(", ")}, start AS at, 'boundary' AS kind,
  NULL::${history.period.type} AS since, NULL::timestamptz AS exact, NULL::text[] AS rank
FROM ${fates} WHERE why = 'merged' AND start::timestamptz NOT IN (SELECT unnest(${known})))`;
}

function mergeNotices({ shape }: Mending, ignored: readonly Column[]): string[] {
  return [
    ignored.length > 0 &&
      `A merged version keeps its first values of ${namesOf(ignored).join(", ")}, as those are ignored.`,
    shape.rowsHaveIds &&
      "The merged rows' ids go with them. Only a foreign key tells yore that another table holds one.",
  ].filter((notice) => notice !== false);
}

async function refuseUnknownMarks(db: Connection, { rows }: Fates, keep: readonly string[]): Promise<void> {
  if (keep.length === 0) return;
  const known = (await db.query(`SELECT ${markOf("whole")} FROM ${rows} WHERE picked`)).rows.flat();
  const unknown = keep.filter((mark) => !known.includes(mark));
  if (unknown.length === 0) return;
  throw new Refusal({
    code: "bad_option",
    cause: `No row in dispute has the mark ${unknown.join(", ")}. A mark changes with its row.`,
    fix: "Repair without --keep, which lists the rows and their marks.",
  });
}

async function keysLeft(
  { stage, history }: Mending,
  { left }: Fates,
): Promise<(Omit<Problem, "code"> & { code: Obstacle })[]> {
  const { keyColumns } = history;
  const kinds = await stage.db.records<{ why: Obstacle; count: number }>(
    `SELECT why, count(*) FROM ${left} GROUP BY why ORDER BY why`,
  );
  const problems = [];
  for (const { why: code, count } of kinds) {
    const select = `SELECT ${underOwnNames(keyColumns, changeKey).join(", ")} FROM ${left} c WHERE why = ${literal(code)}
      ORDER BY ${comparableList(keyColumns, changeKey)}`;
    const examples = (await evidence(stage.db, history, keyColumns, select))?.examples;
    const { why, fix } = OBSTACLES[code];
    const state = code === "unmerged" ? "not fully merged" : "left unrepaired";
    problems.push({ code, cause: `${counted(count, "key is", "keys are")} ${state}, as ${why} (${examples}).`, fix });
  }
  return problems;
}
