/** Comparing values by their types' own equality, with NULL equal to NULL. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, ident, literal } from "../../warehouse/sql.ts";
import type { Cell } from "../../warehouse/warehouse.ts";

/** Where a column's value is found, as SQL. */
export type Side = (column: Column, index: number) => string;

/** Columns under their own names. */
export function named(row: string): Side {
  return (column) => `${row}.${ident(column.name)}`;
}

/** Columns under staged names (k1, v1), which cannot collide with a user's. */
export function staged(row: string, prefix: "k" | "v"): Side {
  return (_, index) => `${row}.${prefix}${index + 1}`;
}

/** In a full join: from the first side that has the row. */
export function either(a: Side, b: Side): Side {
  return (column, index) => `coalesce(${a(column, index)}, ${b(column, index)})`;
}

/** A select list that gives columns their staged names. */
export function stageAs(columns: readonly Column[], side: Side, prefix: "k" | "v"): string[] {
  return columns.map((column, index) => `${side(column, index)} AS ${prefix}${index + 1}`);
}

/** The value in a type that can be compared, sorted and grouped. A domain over an enum has no `=` until it is cast. */
export function comparable(column: Column, value: string): string {
  // json may hold the escape of a zero byte, which jsonb rejects.
  if (column.baseType === "json")
    return `replace((${value})::text, ${literal("\\u0000")}, ${literal("\\u0001<zero>")})::jsonb`;
  if (column.equality.kind === "cast") return `(${value})::${column.equality.type}`;
  return column.domain ? `(${value})::${column.baseType}` : value;
}

/** For GROUP BY, ORDER BY and PARTITION BY. */
export function comparableList(columns: readonly Column[], side: Side): string {
  return columns.map((column, index) => comparable(column, side(column, index))).join(", ");
}

/** An extension's operator is named in full: off the search path, citext would silently compare as text. */
function operator(column: Column): string {
  const { equality } = column;
  return equality.kind === "operator" && equality.schema !== "pg_catalog"
    ? `OPERATOR(${ident(equality.schema)}.=)`
    : "=";
}

function equal(column: Column, a: string, b: string): string {
  return `${comparable(column, a)} ${operator(column)} ${comparable(column, b)}`;
}

/** Never NULL. */
export function differs(column: Column, a: string, b: string): string {
  if (column.holdsInterval) return `(${a})::text COLLATE "C" IS DISTINCT FROM (${b})::text COLLATE "C"`;
  if (operator(column) === "=") return `${comparable(column, a)} IS DISTINCT FROM ${comparable(column, b)}`;
  return `NOT coalesce(${equal(column, a, b)}, num_nulls(${a}, ${b}) = 2)`;
}

/** `only` picks the columns to compare, while staged names keep their place among all of `columns`. */
export function anyDiffers(
  columns: readonly Column[],
  a: Side,
  b: Side,
  only: (column: Column) => boolean = () => true,
): string {
  return anyOf(columns.map((column, index) => only(column) && differs(column, a(column, index), b(column, index))));
}

/**
 * A join condition on the key. Where a column may hold NULL, it is compared inside an array, which can be hashed or
 * merged (IS NOT DISTINCT FROM would make a nested loop) but uses no index.
 */
export function sameKey(key: readonly Column[], a: Side, b: Side, mayBeNull: (column: Column) => boolean): string {
  return allOf(
    key.map((column, index) => {
      const [left, right] = [a(column, index), b(column, index)];
      if (!mayBeNull(column)) return equal(column, left, right);
      const boxed = `ARRAY[${comparable(column, left)}] = ARRAY[${comparable(column, right)}]`;
      // Inside another array, a NULL array and an empty one look alike.
      return column.category === "A" ? `${boxed} AND (${left} IS NULL) = (${right} IS NULL)` : boxed;
    }),
  );
}

/** One key, given as text. It can use an index. */
export function keyIs(key: readonly Column[], side: Side, values: readonly Cell[]): string {
  return allOf(
    key.map((column, index) => {
      const value = values[index] ?? null;
      if (value === null) return `${side(column, index)} IS NOT DISTINCT FROM NULL`;
      return equal(column, side(column, index), `${literal(value)}::${column.baseType}`);
    }),
  );
}

export function withCollation(sql: string, column: Column): string {
  return column.collation ? `${sql} COLLATE ${column.collation}` : sql;
}

/** BIS's hash of some values. `digest` is the name of pgcrypto's function. */
export function hashSql(digest: string, values: readonly string[]): string {
  return `encode(${digest}(ROW(${values.join(", ")})::text, 'sha1'), 'hex')`;
}
