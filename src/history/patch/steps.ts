import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparableList, named, type Side, sameKey, staged } from "../table/comparing.ts";
import { startOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Patch } from "./patch.ts";
import { readFirst } from "./stage.ts";
import { keptRows, stagedType } from "./staged-changes.ts";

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
  /** Where a start does not tell a key's rows apart: the condition on `c` and `t` that does, in its place. */
  readonly picks?: string;
  /** The `ctid` that each row had when it was staged, as SQL over `c`. */
  readonly place?: string;
  /** Which of its rows no earlier step alters, so that each row is counted once. */
  readonly firstTouch?: string;
  /** Statements that set the server up for it, and that set it back. */
  readonly settings?: { readonly enter: readonly string[]; readonly leave: readonly string[] };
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

/** The rows `t` of the keys `c`. */
export function rowsOfKeys(
  target: Target,
  key: KeyMatch,
  keys: string,
  table: string = qualified(target.name),
): string {
  return `${keys} c JOIN ${table} t ON ${matchKey(key, staged("c", "k"), named("t"))}`;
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
export function matchStepRows(target: Target, key: KeyMatch, { picks }: PatchStep): string {
  return allOf([matchKey(key, staged("c", "k"), named("t")), picks ?? `${startOf(target, "t")} = c.start`]);
}

export interface StepScope {
  /** The target, or a copy of some of its rows. */
  readonly table: string;
  readonly leftOut?: string;
  /** A further condition on the step's rows `c`. */
  readonly only?: string;
  /** The step's `place`, if its rows are still there. */
  readonly place?: string;
}

export function stepSql(
  { target, key }: Pick<Patch, "target" | "key">,
  step: PatchStep,
  { table, leftOut, only, place }: StepScope,
): string {
  const values = [...step.values];
  const rows = keptRows(step.rows, leftOut, only);
  if (step.op === "add") {
    // In key order, an index is kept up page by page.
    return `INSERT INTO ${table} AS t (${values.map(([name]) => ident(name)).join(", ")}) OVERRIDING SYSTEM VALUE
SELECT ${values.map(([, value]) => value).join(", ")}
FROM ${rows} c ${target.table ? `ORDER BY ${comparableList(key.columns, staged("c", "k"))}` : ""}`;
  }
  const byKey = matchStepRows(target, key, step);
  // IS TRUE keeps the key as a check, and the server from looking it up.
  const match = place ? `t.ctid = ${place} AND (${byKey}) IS TRUE` : byKey;
  if (step.op === "remove") return `DELETE FROM ${table} t USING ${rows} c WHERE ${match}`;
  // Citus lets an UPDATE compute little, so what needs only the staged row is computed with it.
  const isComputed = (value: string): boolean =>
    target.cluster && /\bc\./.test(value) && value.includes("(") && !/\bt\./.test(value);
  const computed = values.flatMap(([, value], index) => (isComputed(value) ? `, ${value} AS set_${index}` : []));
  return `UPDATE ${table} t SET ${values.map(([name, value], index) => `${ident(name)} = ${isComputed(value) ? `c.set_${index}` : value}`).join(", ")}
FROM ${computed.length > 0 ? readFirst(`SELECT c.*${computed.join("")} FROM ${rows} c`) : rows} c WHERE ${match}`;
}

/** Runs a patch on a temporary copy of some rows, to show what it would leave without touching the target. */

/** `rows` selects from the target under the alias `t`, given the select list. */
export async function copyRows(
  db: Connection,
  target: Target,
  columns: readonly Column[],
  copy: string,
  rows: (list: string, table: string) => string,
): Promise<void> {
  const definitions = [
    ...columns.map((column) => `${ident(column.name)} ${stagedType(column)}`),
    ...Object.values(target.roles).map((column) => `${ident(column.name)} ${column.baseType}`),
  ];
  await db.query(`CREATE TABLE ${copy} (${definitions.join(", ")})`);
  if (!target.table) return;
  const names = target.table.columns.map(({ name }) => ident(name));
  await db.query(
    `INSERT INTO ${copy} (${names.join(", ")}) ${rows(names.map((name) => `t.${name}`).join(", "), qualified(target.name))}`,
  );
}

export async function rehearse(
  db: Connection,
  plan: Pick<Patch, "target" | "key" | "steps">,
  scope: StepScope,
): Promise<void> {
  // No one reads a hash here, and pgcrypto may not be installed yet.
  const hashes = [plan.target.roles.hash_key?.name, plan.target.roles.hash_data?.name];
  for (const step of plan.steps) {
    const values = new Map([...step.values].filter(([name]) => !hashes.includes(name)));
    await db.query(stepSql(plan, { ...step, values }, scope));
  }
}
