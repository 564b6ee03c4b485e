/** The one pass over source and target. Only the keys that differ are staged. */
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { comparableList, staged } from "../../layout/compare-sql.ts";
import type { Planning } from "../planner.ts";
import { conversion } from "../resolve/conversion.ts";
import type { Load, LoadColumn } from "../resolve/load.ts";
import { type KeyMatch, keyNames } from "../row-patch.ts";
import type { Stage } from "../stage.ts";
import { chooseCounting, countMatches, type Found } from "./count-matches.ts";
import { firstLoadSql, joinSql } from "./join-sql.ts";
import { ALL_KEYS, keyShares } from "./key-shares.ts";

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
