import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { isKept } from "../changes/staged-changes.ts";
import { named, type Side, sameKey, staged } from "../layout/compare-sql.ts";
import type { Target } from "../layout/history.ts";
import { startOf } from "../layout/period-sql.ts";

/**
 * One statement's worth of a row patch. Steps run in order, and each leaves every key's periods apart, so that the
 * target's own constraints hold throughout.
 */
export interface PatchStep {
  readonly op: "add" | "alter" | "remove";
  /** For progress: "Closing versions". */
  readonly title: string;
  /** A relation, read as `c`, with `key_id`, the key as k1 …, and `start`: the period start of the row. */
  readonly rows: string;
  /** Column to value, as SQL over `c` and, in an alter, the row `t` as it is. */
  readonly values: ReadonlyMap<string, string>;
  /** In an alter whose rows were staged with them: the values that it overwrites, as SQL over `c`. */
  readonly before?: ReadonlyMap<string, string>;
  /** Which of its rows no earlier step alters, so that each row is counted once. */
  readonly firstTouch?: string;
}

/** How the rows of one key are found. */
export interface KeyMatch {
  readonly columns: readonly Column[];
  /** The key columns in which a NULL was seen. The others are joined by plain equality, which is faster. */
  readonly nullable: readonly string[];
}

export function matchKey(key: KeyMatch, a: Side, b: Side): string {
  return sameKey(key.columns, a, b, (column) => key.nullable.includes(column.name));
}

/** How to match the keys that a staged table holds. */
export async function keyMatchFor(db: Connection, columns: readonly Column[], table: string): Promise<KeyMatch> {
  const { rows } = await db.query(
    `SELECT ${keyNames(columns)
      .map((name) => `bool_or(num_nulls(${name}) = 1)`)
      .join(", ")} FROM ${table}`,
  );
  return { columns, nullable: columns.filter((_, index) => rows[0]?.[index] === "t").map(({ name }) => name) };
}

/** `k1, k2`, or `c.k1, c.k2`. */
export function keyNames(columns: readonly Column[], row?: string): string[] {
  return columns.map((column, index) => (row ? staged(row, "k")(column, index) : `k${index + 1}`));
}

/** Joins a step's rows `c` to the target's rows `t`: by key and period start, which works on any kind of table. */
export function matchStepRows(target: Target, key: KeyMatch, leftOut: string | undefined): string {
  return allOf([matchKey(key, staged("c", "k"), named("t")), `${startOf(target, "t")} = c.start`, isKept(leftOut)]);
}
