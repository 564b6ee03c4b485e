/** The one pass over source and target. Only the keys that differ are staged. */
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { allOf, anyOf } from "../../../warehouse/sql.ts";
import { packRow } from "../../changes/staged-changes.ts";
import { anyDiffers, comparableList, named, stageAs, staged } from "../../layout/compare-sql.ts";
import { isLive } from "../../layout/flag-sql.ts";
import { covers, endOf, startOf } from "../../layout/period-sql.ts";
import { conversion } from "../resolve/conversion.ts";
import { isUsedAs, type Load, type LoadColumn } from "../resolve/load.ts";
import { type KeyMatch, keyNames, matchKey } from "../row-patch.ts";
import { fenced, type Stage } from "../stage.ts";
import type { Schedule, TimedSnapshot } from "../time/schedule.ts";
import { targetValue } from "./source-side.ts";
import { targetInScope } from "./survey.ts";

/** What every planner works with. */
export interface Planning {
  readonly stage: Stage;
  readonly load: Load;
  readonly schedule: Schedule;
  /** From `sourceSide`. */
  readonly source: string;
  readonly hasRows: boolean;
  /** A first load may read its source in place (see `StagingOptions`). */
  readonly unstaged: boolean;
  /** The type of `old`. */
  readonly rowType: string;
}

export interface Compared {
  /** Staged changes against the version that covers the load's time, with that version's start as `old_start`. */
  readonly table: string;
  readonly key: KeyMatch;
  readonly sourceRows: number;
  readonly hasDuplicates: boolean;
}

interface Found {
  readonly inserted: number;
  readonly deleted: number;
  readonly matched: number;
  readonly nulls: readonly (boolean | null)[];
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
  const counters = proven && load.withDelete ? undefined : await createCounters(stage);
  const { name: table } = await stage.table(purpose, joinSql(planning, key, counters), [
    "key_id",
    "kind",
    ...keyNames(key.columns),
  ]);
  const [found] = (await stage.db.records<Found>(
    `SELECT count(*) FILTER (WHERE kind = 'inserted') AS inserted, count(*) FILTER (WHERE kind = 'deleted') AS deleted,
       count(*) FILTER (WHERE kind IN ('updated', 'inplace')) AS matched,
       ARRAY[${keyNames(key.columns)
         .map((name) => `bool_or(num_nulls(${name}) = 1)`)
         .join(", ")}] AS nulls
     FROM ${table}`,
  )) as [Found];
  const withNulls = namesOf(key.columns).filter((name, index) => found.nulls[index] || nullable.includes(name));
  if (withNulls.length > nullable.length) {
    await stage.run(`DROP TABLE ${table}`);
    if (counters) await stage.run(`DROP SEQUENCE ${counters.same}, ${counters.gone}`);
    return comparePass(planning, purpose, withNulls);
  }
  const counted = counters && (await readCounters(stage, counters));
  // Every live row is either matched or gone, so more matches than that mean a key that the source has twice.
  const matchedRows = schedule.survey.live - found.deleted - (counted?.gone ?? 0);
  const matches = counted ? counted.same + found.matched : matchedRows;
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

interface Counters {
  readonly same: string;
  readonly gone: string;
}

/** Sequences count the rows that the join drops, at a fraction of the cost of grouping the source. */
async function createCounters(stage: Stage): Promise<Counters> {
  const counters = { same: stage.scratch.sql("same", "SEQUENCE"), gone: stage.scratch.sql("gone", "SEQUENCE") };
  for (const name of Object.values(counters)) await stage.run(`CREATE SEQUENCE ${name} MINVALUE 0 CACHE 1000000`);
  return counters;
}

async function readCounters(
  stage: Stage,
  { same, gone }: Counters,
): Promise<{ same: number; gone: number } | undefined> {
  const [counts] = await stage.db.records<{ same: number; gone: number }>(
    `SELECT nextval('${same}') AS same, nextval('${gone}') AS gone`,
  );
  return counts;
}

async function insertsRepeat(stage: Stage, table: string, key: KeyMatch): Promise<boolean> {
  const { rowCount } = await stage.db.query(
    `SELECT FROM ${table} c WHERE kind = 'inserted'
     GROUP BY ${comparableList(key.columns, staged("c", "k"))} HAVING count(*) > 1 LIMIT 1`,
  );
  return rowCount > 0;
}

function identified({ schedule }: Planning, id: string): string {
  const [{ at }] = schedule.snapshots as [TimedSnapshot];
  return `${id} AS id, ${id} AS key_id, '${at.iso}'::timestamptz AS at`;
}

export function firstLoadSql(planning: Planning, id: string): string {
  const { load, source, rowType } = planning;
  return `SELECT ${identified(planning, id)}, 'inserted'::text AS kind, s.*, NULL::${rowType} AS old,
  NULL::${load.target.period.type} AS old_start
FROM ${source} s`;
}

function joinSql(planning: Planning, key: KeyMatch, counters: Counters | undefined): string {
  const { load, schedule, source, rowType } = planning;
  const { target, keyColumns, storedColumns, valueColumns } = load;
  const [{ at, stop, interval }] = schedule.snapshots as [TimedSnapshot];
  const [fresh, old] = [staged("s", "v"), targetValue("t")];
  const differ = (use: LoadColumn["use"]): string =>
    anyDiffers(
      valueColumns,
      fresh,
      old,
      (column) => isUsedAs(use)(column) && (column as LoadColumn).source !== undefined,
    );
  const start = startOf(target, "t");
  const drop = (counter: string | undefined): string => (counter ? `nextval('${counter}') < 0` : "false");
  const changed = anyOf([
    `${start} IS NULL`,
    differ("data"),
    interval.until === null && differ("inplace"),
    // In the past, an equal version that ends before the interval does is not enough.
    !schedule.plain && interval.bound !== "next" && `${endOf(target, "t")} < ${stop}`,
    drop(counters?.same),
  ]);
  const eitherKey = (column: (typeof keyColumns)[number], index: number): string =>
    `coalesce(s.k${index + 1}, ${named("t")(column, index)})`;
  const values = [
    ...keyColumns.map((column, index) => `${eitherKey(column, index)} AS k${index + 1}`),
    ...stageAs(storedColumns, fresh, "v"),
  ];
  const compared = `SELECT
  CASE WHEN s.present IS NULL THEN 'deleted' WHEN ${start} IS NULL THEN 'inserted'
    WHEN ${differ("data")} THEN 'updated' ELSE 'inplace' END AS kind,
  ${values.join(", ")},
  CASE WHEN ${start} IS NOT NULL THEN ${packRow(rowType, valueColumns, old)} END AS old, ${start} AS old_start
FROM (SELECT s.*, true AS present FROM ${source} s) s
FULL JOIN (SELECT * FROM ${targetInScope(load)} t WHERE ${allOf([covers(target, "t", at.sql), isLive(target, "t")])}) t
  ON ${matchKey(key, staged("s", "k"), named("t"))}
WHERE CASE WHEN s.present IS NULL THEN ${load.withDelete ? "true" : drop(counters?.gone)} ELSE ${changed} END`;
  return `SELECT ${identified(planning, "row_number() OVER ()")}, c.* FROM ${fenced(compared)} c`;
}
