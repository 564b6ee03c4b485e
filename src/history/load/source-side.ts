import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, embedded, ident } from "../../warehouse/sql.ts";
import { nullOf } from "../patch/staged-changes.ts";
import { named, stageAs } from "../table/comparing.ts";
import { conversion } from "./conversion.ts";
import type { Load, LoadColumn } from "./load.ts";
import { datingColumn } from "./load.ts";
import { asTime } from "./row-time.ts";

/** Converts one source value of a column that may not fit. */
export type Convert = (column: LoadColumn, source: Column, value: string) => string;

/** A value that does not fit raises an error, so that the usual case needs no second look at the source. */
export const convertOrFail: Convert = (column, source, value) => {
  const { cast, loses } = conversion(source, column, value);
  return `CASE WHEN ${loses} THEN concat('does not fit: ', ${value})::int::text::${column.type} ELSE ${cast} END`;
};

function sourceValue(column: LoadColumn, convert: Convert): string {
  const { source } = column;
  if (!source || column.lost) return nullOf(column);
  const value = `s.${ident(source.name)}`;
  const { cast, loses } = conversion(source, column, value);
  const converted = loses ? convert(column, source, value) : cast;
  const collates = column.collatable && source.collation !== column.collation;
  return collates ? `(${converted}) COLLATE ${column.collation ?? '"default"'}` : converted;
}

/** Which of the source's rows: those with values, those that `deleted_when` marks, or both. */
export type Marked = "live" | "deleted" | "both";

/** The source's rows under their own names. */
export function sourceRows(load: Load, which: Marked): string {
  const { source, definition, keyColumns, storedColumns, rowTime } = load;
  if (definition.deletedWhen === undefined || which === "both") return source.relation;
  // A role may have been granted only the columns that are loaded.
  const read = [
    ...[...keyColumns, ...storedColumns].map((column) => (column.lost ? undefined : column.source)),
    rowTime,
  ];
  const names = new Set([...read.map((column) => column && ident(column.name)), datingColumn(load)].filter(Boolean));
  return `(SELECT ${[...names].join(", ")} FROM ${source.relation} s WHERE ${embedded(definition.deletedWhen)} IS ${which === "live" ? "NOT " : ""}TRUE)`;
}

/**
 * The source's rows in scope, as the target's types: k1 … and v1 …. A replay adds `dated`, and a row with a time of its
 * own `timed`. A log adds `live`, and its order as o1 ….
 */
export function sourceSide(load: Load, convert: Convert, which: Marked = "live"): string {
  const { keyColumns, storedColumns, options, definition, rowTime, order, fitting } = load;
  const dating = datingColumn(load);
  const live = definition.deletedWhen === undefined ? "true" : `${embedded(definition.deletedWhen)} IS NOT TRUE`;
  const value = (column: LoadColumn): string =>
    which === "both" && live !== "true" && column.source
      ? `CASE WHEN ${live} THEN ${sourceValue(column, convert)} END`
      : sourceValue(column, convert);
  const others = [
    ...(which === "deleted" ? [] : stageAs(storedColumns, (column) => value(column as LoadColumn), "v")),
    ...(dating ? [`s.${dating} AS dated`] : []),
    ...(rowTime ? [`${asTime(rowTime, `s.${ident(rowTime.name)}`)} AS timed`] : []),
    ...(which === "both"
      ? [`${live} AS live`, ...order.map(({ name }, index) => `s.${ident(name)} AS o${index + 1}`)]
      : []),
  ];
  const keys = stageAs(keyColumns, (column) => sourceValue(column as LoadColumn, convert), "k");
  const valuesFit = fitting && (which === "both" ? anyOf([`NOT (${live})`, fitting.values]) : fitting.values);
  const fits = fitting ? ` WHERE ${allOf([fitting.key, which !== "deleted" && valuesFit])}` : "";
  const side = `(SELECT ${[...keys, ...others].join(", ")} FROM ${sourceRows(load, which)} s${fits})`;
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

/** The keys of rows that a file skipped or whose values do not fit, as k1 … with `dated` in a replay. They are not gone. */
export function sparedSide(load: Load, convert: Convert): string | undefined {
  const { source, definition, fitting } = load;
  const keysOf = (relation: string, values: string): string =>
    sourceSide(
      {
        ...load,
        storedColumns: [],
        rowTime: undefined,
        definition: { ...definition, deletedWhen: undefined },
        source: { ...source, relation },
        fitting: fitting && { ...fitting, values },
      },
      convert,
    );
  const sides = [
    source.spared && keysOf(source.spared, "true"),
    fitting && keysOf(sourceRows(load, "live"), `NOT (${fitting.values})`),
  ].filter(Boolean);
  return sides.length > 0 ? `(${sides.join(" UNION ALL ")})` : undefined;
}
