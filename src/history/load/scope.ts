/** A user's conditions on a row: `--where`, which sets a load's scope, and `--leave-out`. */

import { Refusal } from "../../refusal.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import { embedded, ident, qualified } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { nullOf } from "../patch/staged-changes.ts";
import { located } from "../table/roles.ts";
import type { Load } from "./load.ts";

export function scopeOf(load: Load): string | null {
  return load.options.where?.trim() ?? null;
}

/** The target's rows within `--where`. */
export function targetInScope({ target, options }: Load): string {
  const table = qualified(target.name);
  return options.where === undefined ? table : `(SELECT * FROM ${table} WHERE ${embedded(options.where)})`;
}

function noRows(columns: readonly Column[]): string {
  return `SELECT ${columns.map((column) => `${nullOf(column)} AS ${ident(column.name)}`).join(", ")} LIMIT 0`;
}

async function objection(db: Connection, statements: readonly string[]): Promise<SqlError | undefined> {
  try {
    await db.savepoint(async () => {
      for (const sql of statements) await db.query(sql);
    });
    return undefined;
  } catch (error) {
    if (error instanceof SqlError) return error;
    throw error;
  }
}

/** Undefined if a condition can be read with these columns alone; else the server's objection. */
export function objectionTo(
  db: Connection,
  condition: string,
  columns: readonly Column[],
): Promise<SqlError | undefined> {
  return objection(db, [`SELECT FROM (${noRows(columns)}) "the row" WHERE ${embedded(condition)} LIMIT 0`]);
}

export async function checkDeletedWhen(db: Connection, { definition, source }: Load): Promise<void> {
  if (definition.deletedWhen === undefined || source.skipped) return;
  const objected = await objectionTo(db, definition.deletedWhen, source.columns);
  if (!objected) return;
  throw new Refusal({
    code: "bad_option",
    cause: `${located(definition, "deleted_when")}deleted_when cannot be used: ${objected.serverMessage}.`,
    fix: "It is a SQL condition on the source's columns, such as op = 'D'. A file's columns are text, unless types says otherwise. Name a mark there too that a JSON file may lack.",
  });
}

export async function checkScope(db: Connection, { options: { where }, keyColumns }: Load): Promise<void> {
  if (where === undefined) return;
  const refuse = (cause: string): Refusal =>
    new Refusal({
      code: "bad_where",
      cause: `--where cannot be used: ${cause}.`,
      fix: `It is a SQL condition on the key alone: ${namesOf(keyColumns).join(", ")}. A row that moved out of any other scope would look deleted.`,
    });
  const objected = await objectionTo(db, where, keyColumns);
  if (objected) throw refuse(objected.serverMessage);
  // The server folds a WITH query into its parent, unless it calls a volatile function.
  const { rows } = await db.query(
    `EXPLAIN WITH scope AS (SELECT ${embedded(where)} FROM (${noRows(keyColumns)}) "the row") TABLE scope`,
  );
  if (rows[0]?.[0]?.startsWith("CTE Scan")) throw refuse("it may pick other keys each time that it is read");
}

/** The scope, if the same words always pick the same keys. The server asks just that of an index's condition. */
export async function lastingScope(db: Connection, load: Load): Promise<string | null> {
  const scope = scopeOf(load);
  // The server reads these words as a time once, and then takes them for a constant.
  if (scope === null || /'(now|today|tomorrow|yesterday)\b/i.test(scope)) return null;
  const table = new Scratch().sql("scope");
  const varies = await objection(db, [
    `CREATE TABLE ${table} AS ${noRows(load.keyColumns)}`,
    `CREATE INDEX ON ${table} ((1)) WHERE ${embedded(scope)}`,
    `DROP TABLE ${table}`,
  ]);
  return varies ? null : scope;
}
