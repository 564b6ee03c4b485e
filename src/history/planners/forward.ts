/** A load later than all that the target holds: the compared rows are the changes, and the patch is read off them. */

import { ident, literal, qualified } from "../../warehouse/sql.ts";
import type { RowShape } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import { onlySnapshot } from "../load/schedule.ts";
import { readFirst } from "../patch/stage.ts";
import { type KeyMatch, keyNames, matchKey, type PatchStep } from "../patch/steps.ts";
import { named, stageAs, staged } from "../table/comparing.ts";
import { endToStore, forever, isOpen, periodOfIso, startOf, storedEndOf } from "../table/periods.ts";
import { type Compared, comparePass, firstLoadSql, keepsPlaces } from "./compare.ts";
import { isOpenOnce } from "./count-matches.ts";
import { setAsideDuplicates } from "./duplicate-keys.ts";
import type { Planning } from "./planner.ts";
import type { PlannedSnapshots } from "./read-snapshots.ts";
import {
  closingRoles,
  newRow,
  type RowState,
  roleColumns,
  type Stamp,
  stateRoles,
  storedValues,
  touchRoles,
} from "./row-values.ts";

interface PlainPatch {
  readonly shape: RowShape;
  readonly stamp: Stamp;
  readonly key: KeyMatch;
  readonly changes: string;
  readonly states: string | undefined;
  /** When a change `c` happens, as SQL. */
  readonly at: string;
  readonly place: PatchStep["place"];
}

/** With `inPlace`, there is no target to compare with and no one to preview, so the changes are a view of the source. */
export async function planForward(planning: Planning, inPlace: boolean): Promise<PlannedSnapshots> {
  const { load, schedule, hasRows } = planning;
  const compared = await (inPlace ? sourceAsChanges(planning) : comparePass(planning, "changes"));
  const { table: changes, key, sourceRows, hasDuplicates } = compared;
  const at = load.rowTime ? periodOfIso(load.target, "c.at") : onlySnapshot(schedule).at.sql;
  const place = keepsPlaces(planning) ? "c.old_place" : undefined;
  return {
    key,
    changes,
    keys: changes,
    values: `(SELECT * FROM ${changes} WHERE kind <> 'deleted')`,
    datedByLoad: load.rowTime && "c.by_load",
    openSince: hasSoundOpenRows(planning) ? "c.old_start" : undefined,
    allNew: hasRows || hasDuplicates || load.rowTime ? undefined : sourceRows,
    unstaged: inPlace,
    ...(hasDuplicates ? await setAsideDuplicates(planning, changes, [sourceRows]) : { sourceRows: [sourceRows] }),
    steps: (stamp, states) => plainSteps({ shape: load, stamp, key, changes, states, at, place }),
  };
}

/** Its steps then read back what they write, which row-level security may forbid. A cluster keeps to the plain way. */
function hasSoundOpenRows(planning: Planning): boolean {
  const { table, cluster } = planning.load.target;
  const { future, startless } = planning.schedule.survey;
  return isOpenOnce(planning) && future + startless === 0 && !table?.rowSecurity && !cluster;
}

async function sourceAsChanges(planning: Planning): Promise<Compared> {
  const { stage, load } = planning;
  const table = stage.scratch.sql("unstaged", "VIEW");
  await stage.run(`CREATE VIEW ${table} AS SELECT 0 AS id, 0 AS key_id, * FROM (${firstLoadSql(planning)}) c`);
  const sourceRows = await stage.db.count(`SELECT count(*) FROM ${table}`);
  return { table, key: { columns: load.keyColumns, nullable: [] }, sourceRows, hasDuplicates: false };
}

function plainSteps(patch: PlainPatch): PatchStep[] {
  const { shape, stamp, changes, states, at, place } = patch;
  if (!states) return [openVersions(patch)];
  const { is_deleted } = shape.target.roles;
  const oldRows = (kinds: string): string =>
    `(SELECT c.*, c.old_start AS start FROM ${changes} c WHERE c.kind IN (${kinds}))`;
  const closing = closeVersions(shape, stamp, oldRows("'updated', 'deleted'"), {
    stop: at,
    latest: is_deleted ? "false" : "c.kind = 'deleted'",
    reasonEnd: "CASE c.kind WHEN 'deleted' THEN 'D' ELSE 'U' END",
  });
  return [
    ...settleOlderRows(shape, stamp, states, changes, at),
    { ...closing, place, before: new Map(closingRoles(shape.target).map(({ role, name }) => [name, `c.old_${role}`])) },
    ...overwriteInPlace(shape, stamp, oldRows("'inplace'")),
    openVersions(patch),
    ...(is_deleted ? [openTombstones(patch)] : []),
  ];
}

function openVersions(patch: PlainPatch): PatchStep {
  const { shape, stamp, key, changes, states, at } = patch;
  const { target, storedColumns } = shape;
  const carries = states !== undefined && storedColumns.some(isUsedAs("carried"));
  const values = stageAs(
    storedColumns,
    (column, index) => (carries && isUsedAs("carried")(column) ? named("t") : staged("c", "v"))(column, index),
    "v",
  );
  const previous = `LEFT JOIN ${states} s USING (key_id) LEFT JOIN ${qualified(target.name)} t
    ON ${matchKey(key, staged("c", "k"), named("t"))} AND ${startOf(target, "t")} = s.last_start`;
  const rows = `SELECT ${["c.key_id, c.kind", ...keyNames(key.columns, "c"), `${at} AS start`, ...values].join(", ")}
      FROM ${changes} c ${carries ? previous : ""} WHERE c.kind IN ('inserted', 'updated')`;
  return {
    op: "add",
    title: "Opening versions",
    rows: carries ? readFirst(rows) : `(${rows})`,
    values: newRow(shape, stamp, {
      stop: forever(target),
      deleted: "false",
      latest: "true",
      reasonStart: "CASE WHEN c.kind = 'inserted' THEN 'I' ELSE 'U' END",
      reasonEnd: "NULL",
    }),
  };
}

function openTombstones({ shape, stamp, changes, at }: PlainPatch): PatchStep {
  const { target } = shape;
  return {
    op: "add",
    title: "Opening tombstones",
    rows: `(SELECT c.*, ${at} AS start FROM ${changes} c WHERE c.kind = 'deleted')`,
    values: newRow(shape, stamp, {
      stop: forever(target),
      deleted: "true",
      latest: "true",
      reasonStart: "NULL",
      reasonEnd: "NULL",
    }),
  };
}

/** What a load later than all that the target holds does to the rows that are there. Each `rows` is a step's. */

/** A key that returns closes its tombstone, or takes the latest flag from its last version. `at` is SQL over `keys`, as `c`. */
export function settleOlderRows(shape: RowShape, stamp: Stamp, states: string, keys: string, at: string): PatchStep[] {
  const { target } = shape;
  const { is_current, is_latest, is_deleted, run_end } = target.roles;
  if (!is_current && !is_latest && !is_deleted) return [];
  const open = isOpen(target, "t");
  return [
    {
      op: "alter",
      title: "Closing tombstones",
      rows: `(SELECT c.key_id, ${keyNames(shape.keyColumns, "c").join(", ")}, ${at} AS back_at, unnest(s.unsettled) AS start
      FROM ${states} s JOIN ${keys} c USING (key_id) WHERE s.unsettled IS NOT NULL)`,
      values: roleColumns(shape, {
        valid_to: `CASE WHEN ${open} THEN ${endToStore(target, "c.back_at")} ELSE ${storedEndOf(target, "t")} END`,
        is_current: "false",
        is_latest: "false",
        run_end: run_end && `CASE WHEN ${open} THEN ${literal(stamp.run)} ELSE t.${ident(run_end.name)} END`,
        ...touchRoles(stamp),
      }),
    },
  ];
}

export function overwriteInPlace(shape: RowShape, stamp: Stamp, rows: string): PatchStep[] {
  if (!shape.valueColumns.some(isUsedAs("inplace"))) return [];
  const flags = roleColumns(shape, { is_current: "true", is_latest: "true", ...touchRoles(stamp) });
  const values = new Map([...storedValues(shape, stamp, isUsedAs("inplace")), ...flags]);
  return [{ op: "alter", title: "Overwriting in place", rows, values }];
}

export function closeVersions(
  shape: RowShape,
  stamp: Stamp,
  rows: string,
  { stop, latest, reasonEnd }: Pick<RowState, "stop" | "latest" | "reasonEnd">,
): PatchStep {
  const values = roleColumns(shape, stateRoles(shape, stamp, { stop, latest, reasonEnd, deleted: "false" }));
  return { op: "alter", title: "Closing versions", rows, values };
}
