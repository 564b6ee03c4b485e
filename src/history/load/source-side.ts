import type { Column } from "../../warehouse/catalog/table.ts";
import { embedded, ident } from "../../warehouse/sql.ts";
import { stagedType } from "../patch/staged-changes.ts";
import { named, stageAs } from "../table/comparing.ts";
import { conversion } from "./conversion.ts";
import type { Load, LoadColumn } from "./load.ts";
import { datingColumn } from "./snapshots.ts";

/** Converts one source value of a column that may not fit. */
export type Convert = (column: LoadColumn, source: Column, value: string) => string;

/** A value that does not fit raises an error, so that the usual case needs no second look at the source. */
export const convertOrFail: Convert = (column, source, value) => {
  const { cast, loses } = conversion(source, column, value);
  return `CASE WHEN ${loses} THEN concat('does not fit: ', ${value})::int::text::${column.type} ELSE ${cast} END`;
};

export function nullOf(column: Column): string {
  return `(NULL::${stagedType(column)})`;
}

function sourceValue(column: LoadColumn, convert: Convert): string {
  const { source } = column;
  if (!source) return nullOf(column);
  const value = `s.${ident(source.name)}`;
  const { cast, loses } = conversion(source, column, value);
  const converted = loses ? convert(column, source, value) : cast;
  const collates = column.collatable && source.collation !== column.collation;
  return collates ? `(${converted}) COLLATE ${column.collation ?? '"default"'}` : converted;
}

/** The source's rows in scope, as the target's types: k1 …, v1 … and, in a replay, `dated`. */
export function sourceSide(load: Load, convert: Convert): string {
  const { keyColumns, storedColumns, options, source } = load;
  const dating = datingColumn(load);
  const others = [
    ...stageAs(storedColumns, (column) => sourceValue(column as LoadColumn, convert), "v"),
    ...(dating ? [`s.${dating} AS dated`] : []),
  ];
  const keys = stageAs(keyColumns, (column) => sourceValue(column as LoadColumn, convert), "k");
  const side = `(SELECT ${[...keys, ...others].join(", ")} FROM ${source.relation} s)`;
  if (options.where === undefined) return side;
  // The condition sees the key under the target's names and types, and nothing else.
  const asNamed = keyColumns.map((column, index) => `s.k${index + 1} AS ${ident(column.name)}`);
  const scoped = `(SELECT FROM (SELECT ${asNamed.join(", ")}) key WHERE ${embedded(options.where)})`;
  return `(SELECT s.* FROM ${side} s, LATERAL ${scoped} scope)`;
}

/** A target row's values, with NULL for the columns that the run will add. */
export function targetValue(row: string): (column: Column, index: number) => string {
  return (column, index) => ((column as LoadColumn).isNew ? nullOf(column) : named(row)(column, index));
}
