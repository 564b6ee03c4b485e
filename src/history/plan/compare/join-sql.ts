/** The statement that compares source and target, and gives the keys that differ in the one form of changes. */

import { allOf, anyOf, ident } from "../../../warehouse/sql.ts";
import { packRow } from "../../changes/staged-changes.ts";
import { anyDiffers, differs, either, named, stageAs, staged } from "../../layout/compare-sql.ts";
import { isLive } from "../../layout/flag-sql.ts";
import { covers, endOf, startOf } from "../../layout/period-sql.ts";
import type { Planning } from "../planner.ts";
import { isReadAs, type LoadColumn } from "../resolve/load.ts";
import { type KeyMatch, keyNames, matchKey } from "../row-patch.ts";
import { closingRoles } from "../row-values.ts";
import { fenced } from "../stage.ts";
import { onlySnapshot } from "../time/schedule.ts";
import type { Counting } from "./count-matches.ts";
import type { KeyShare } from "./key-shares.ts";
import { targetInScope } from "./scope.ts";
import { targetValue } from "./source-side.ts";

export interface Join {
  readonly key: KeyMatch;
  /** By source, each row gets the count as `source_rows`, and one row of NULLs is given if no key differs. */
  readonly counting: Counting;
  /** Each is joined by itself, so that the server can give them to different processes. */
  readonly shares: readonly KeyShare[];
}

function identified({ schedule }: Planning, id: string): string {
  const { at } = onlySnapshot(schedule);
  return `${id} AS id, ${id} AS key_id, '${at.iso}'::timestamptz AS at`;
}

export function firstLoadSql(planning: Planning, id: string): string {
  const { source, rowType } = planning;
  return `SELECT ${identified(planning, id)}, 'inserted'::text AS kind, s.*, NULL::${rowType} AS old FROM ${source} s`;
}

export function joinSql(planning: Planning, join: Join): string {
  const compared = fenced(join.shares.map((share) => shareSql(planning, join, share)).join("\nUNION ALL\n"));
  const counted = `(SELECT count(*) AS source_rows FROM ${planning.source} s) n LEFT JOIN ${compared} c ON true`;
  return `SELECT ${identified(planning, "row_number() OVER ()")}, * FROM ${join.counting.by === "source" ? counted : `${compared} c`}`;
}

function shareSql(
  { load, schedule, source, rowType, reviewed }: Planning,
  { key, counting }: Join,
  share: KeyShare,
): string {
  const { target, keyColumns, storedColumns, valueColumns } = load;
  const { at, stop, interval } = onlySnapshot(schedule);
  const [fresh, old, start] = [staged("s", "v"), targetValue("t"), startOf(target, "t")];
  const differ = (use: LoadColumn["use"]): string => anyDiffers(valueColumns, fresh, old, isReadAs(use));
  // A key column shows a missing source row where it can: a column of its own costs a fifth of the join's time.
  const neverNull = keyNames(keyColumns).find((_, index) => !key.nullable.includes(String(keyColumns[index]?.name)));
  const gone = `s.${neverNull ?? "present"} IS NOT DISTINCT FROM NULL AND ${start} IS NOT NULL`;
  const drop = (counter: "same" | "gone"): string =>
    counting.by === "sequences" ? `nextval('${counting[counter]}') < 0` : "false";
  const changed = anyOf([
    `${start} IS NULL`,
    differ("data"),
    interval.until === null && differ("inplace"),
    // In the past, an equal version that ends before the interval does is not enough.
    !schedule.plain && interval.bound !== "next" && `${endOf(target, "t")} < ${stop}`,
    drop("same"),
  ]);
  const columns = [
    `CASE WHEN ${gone} THEN 'deleted' WHEN ${start} IS NULL THEN 'inserted'
    WHEN ${differ("data")} THEN 'updated' ELSE 'inplace' END AS kind`,
    `${start} AS old_start`,
    ...(schedule.plain ? closingRoles(target) : []).map(({ role, name }) => `t.${ident(name)} AS old_${role}`),
    ...stageAs(keyColumns, either(staged("s", "k"), named("t")), "k"),
    ...stageAs(storedColumns, fresh, "v"),
    `ARRAY[${valueColumns.map((column, index) => differs(column, fresh(column, index), old(column, index))).join(", ")}]::boolean[] AS differs`,
    // Only a preview reads the old values.
    `${reviewed ? `CASE WHEN ${start} IS NOT NULL THEN ${packRow(rowType, valueColumns, old)} END` : `NULL::${rowType}`} AS old`,
  ];
  const covering = allOf([covers(target, "t", at.sql), isLive(target, "t"), share(named("t"))]);
  return `SELECT ${columns.join(",\n  ")}
FROM (SELECT s.*${neverNull ? "" : ", true AS present"} FROM ${source} s WHERE ${share(staged("s", "k"))}) s
FULL JOIN (SELECT * FROM ${targetInScope(load)} t WHERE ${covering}) t ON ${matchKey(key, staged("s", "k"), named("t"))}
WHERE CASE WHEN ${gone} THEN ${load.withDelete ? "true" : drop("gone")} ELSE ${changed} END`;
}
