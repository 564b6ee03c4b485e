/** The one pass over source and target. Only the keys that differ are staged. */
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { allOf, anyOf, ident } from "../../warehouse/sql.ts";
import { conversion } from "../load/conversion.ts";
import { isReadAs, type Load, type LoadColumn } from "../load/load.ts";
import { onlySnapshot } from "../load/schedule.ts";
import { targetInScope } from "../load/scope.ts";
import { targetValue } from "../load/source-side.ts";
import { fenced, type Stage } from "../patch/stage.ts";
import { packRow } from "../patch/staged-changes.ts";
import { type KeyMatch, keyNames, matchKey } from "../patch/steps.ts";
import { anyDiffers, comparableList, differs, either, named, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { covers, endOf, startOf } from "../table/periods.ts";
import { type Counting, chooseCounting, countMatches, type Found } from "./count-matches.ts";
import { ALL_KEYS, type KeyShare, keyShares } from "./key-shares.ts";
import type { Planning } from "./planner.ts";
import { closingRoles } from "./row-values.ts";

export interface Compared {
  /** Staged changes against the version that covers the load's time, with that version's start as `old_start`. */
  readonly table: string;
  readonly key: KeyMatch;
  readonly sourceRows: number;
  readonly hasDuplicates: boolean;
}

/**
 * Joins by plain equality first. A key that holds NULL matches nothing that way, so it is staged and seen, and only
 * then is the pass made again with the slower NULL-safe join.
 */
export async function comparePass(
  planning: Planning,
  purpose: string,
  nullable: readonly string[] = [],
): Promise<Compared> {
  const { stage, load, schedule, hasRows } = planning;
  const key = { columns: load.keyColumns, nullable };
  const proven = nullable.length === 0 && hasProvenKey(load);
  if (!hasRows) {
    const { name, count } = await stage.table(purpose, firstLoadSql(planning, "row_number() OVER ()"));
    return { table: name, key, sourceRows: count, hasDuplicates: !proven && (await insertsRepeat(stage, name, key)) };
  }
  const counting = await chooseCounting(planning, proven, nullable.length > 0);
  const countsSource = counting.by === "source";
  // A sequence cannot be used by a parallel worker.
  const shares = counting.by === "sequences" ? ALL_KEYS : await keyShares(planning, schedule.survey.live);
  const select = joinSql(planning, { key, counting, shares });
  const { name: table } = await stage.table(purpose, select, ["key_id", "kind", ...keyNames(key.columns)]);
  const nulls = keyNames(key.columns).map((name) => `bool_or(num_nulls(${name}) = 1 AND kind IS NOT NULL)`);
  const [found] = (await stage.db.records(
    `SELECT count(*) FILTER (WHERE kind = 'inserted') AS inserted, count(*) FILTER (WHERE kind = 'deleted') AS deleted,
       count(*) FILTER (WHERE kind IN ('updated', 'inplace')) AS matched, ARRAY[${nulls.join(", ")}] AS nulls,
       ${countsSource ? "max(source_rows)" : "NULL"} AS "sourceRows"
     FROM ${table}`,
  )) as [Found & { nulls: (boolean | null)[] }];
  const { matches, matchedRows } = await countMatches(planning, counting, found);
  if (countsSource && found.inserted + found.deleted + found.matched === 0) await stage.run(`DELETE FROM ${table}`);
  const withNulls = namesOf(key.columns).filter((name, index) => found.nulls[index] || nullable.includes(name));
  if (withNulls.length > nullable.length) {
    await stage.run(`DROP TABLE ${table}`);
    return comparePass(planning, purpose, withNulls);
  }
  return {
    table,
    key: { ...key, nullable: withNulls },
    sourceRows: matches + found.inserted,
    hasDuplicates: matches > matchedRows || (!proven && found.inserted > 1 && (await insertsRepeat(stage, table, key))),
  };
}

/** An index says nothing once a conversion or another collation can make two of its values equal. */
function hasProvenKey({ source, keyColumns }: Load): boolean {
  const keepsApart = (column: LoadColumn): boolean =>
    column.source !== undefined &&
    column.source.collation === column.collation &&
    (column.source.type === column.type || (column.category === "N" && !conversion(column.source, column, "").loses));
  const safe = keyColumns.filter(keepsApart).map((column) => column.source?.name);
  return source.uniqueKeys.some((key) => key.proven && key.columns.every((name) => safe.includes(name)));
}

async function insertsRepeat(stage: Stage, table: string, key: KeyMatch): Promise<boolean> {
  const { rowCount } = await stage.db.query(
    `SELECT FROM ${table} c WHERE kind = 'inserted'
     GROUP BY ${comparableList(key.columns, staged("c", "k"))} HAVING count(*) > 1 LIMIT 1`,
  );
  return rowCount > 0;
}

/** The statement that compares source and target, and gives the keys that differ in the one form of changes. */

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
