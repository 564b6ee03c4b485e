import { Refusal } from "../../refusal.ts";
import type { DatabaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { parseTableName } from "../../warehouse/catalog/table-name.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { derivedName } from "../ledger/ledger-ddl.ts";
import { comparable, hashSql, withCollation } from "../table/comparing.ts";
import { layouts, roleMeanings, roles } from "../table/layouts.ts";
import { isOpen } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import { addedColumns, type Load, type LoadColumn } from "./load.ts";

const NULLS_NOT_DISTINCT_SINCE = 150000;

function columnSql(column: Column): string {
  return `${ident(column.name)} ${withCollation(column.type, column)}`;
}

export function createSchemaSql(schema: string): string {
  return `CREATE SCHEMA IF NOT EXISTS ${ident(schema)}`;
}

/** `added` are the columns to create, technical ones aside. */
type Creating = Load | { readonly target: Target; readonly added: readonly Column[] };

function addedBy(creating: Creating): readonly Column[] {
  return "added" in creating ? creating.added : addedColumns(creating);
}

export function createTargetSql(load: Creating): string[] {
  const { target } = load;
  const table = qualified(target.name);
  const technical = roles.flatMap((role) => (target.roles[role] ? [{ role, ...target.roles[role] }] : []));
  const columns = [...addedBy(load).map(columnSql), ...technical.map(({ name, type }) => `${ident(name)} ${type}`)];
  return [
    `CREATE TABLE ${table} (\n  ${columns.join(",\n  ")}\n)`,
    ...technical.map(({ role, name }) => `COMMENT ON COLUMN ${table}.${ident(name)} IS ${literal(roleMeanings[role])}`),
  ];
}

export function addColumnsSql(load: Creating): string[] {
  const added = addedBy(load).map((column) => `ADD COLUMN ${columnSql(column)}`);
  return added.length > 0 ? [`ALTER TABLE ${qualified(load.target.name)} ${added.join(", ")}`] : [];
}

/** Run after the first rows are in, which is faster than keeping the indexes up row by row. */
export async function createIndexesSql(
  db: Connection,
  { target, keyColumns }: { readonly target: Target; readonly keyColumns: readonly Column[] },
): Promise<string[]> {
  const taken = await takenNames(db, target);
  // An earlier target that was renamed still has these names. The server then picks a free one.
  const index = (unique: boolean, suffix: string, rest: string): string => {
    const name = derivedName("ix_", target.name.name, `_4_${suffix}`);
    return `CREATE ${unique ? "UNIQUE " : ""}INDEX ${taken.includes(name) ? "" : `${ident(name)} `}ON ${qualified(target.name)} ${rest}`;
  };
  const key = keyColumns.map((column) =>
    column.equality.kind === "cast" ? `(${comparable(column, ident(column.name))})` : ident(column.name),
  );
  const { valid_from, valid_to, hash_key, is_current } = target.roles;
  const byKey = (column: { name: string }): string => `(${[...key, ident(column.name)].join(", ")})`;
  const keyAndStart = target.layout.index === "key_and_start";
  const modern = db.serverVersion >= NULLS_NOT_DISTINCT_SINCE;
  // Inside an array NULL equals NULL, so a key that holds one cannot be open twice either.
  const boxed = keyColumns.flatMap((column, place) => [
    `(ARRAY[${key[place]}])`,
    ...(column.category === "A" ? [`(${key[place]} IS NULL)`] : []),
  ]);
  return [
    // All open versions share one end, so this both guards them and finds a key's rows.
    modern
      ? index(true, "open_key", `${byKey(valid_to)} NULLS NOT DISTINCT`)
      : index(true, "open_key", `(${boxed.join(", ")}) WHERE ${isOpen(target, ident(target.name.name))}`),
    ...(keyAndStart || !modern ? [index(true, "key", byKey(valid_from))] : []),
    ...(target.layout.index === "current_hash" && hash_key && is_current
      ? [index(false, "current_key", `(${ident(hash_key.name)}) WHERE ${currentSql(target, is_current)}`)]
      : []),
  ];
}

function currentSql(target: Target, column: { name: string; baseType: string }): string {
  return column.baseType === "boolean"
    ? ident(column.name)
    : `${ident(column.name)} = ${literal(target.flags.is_current[0])}`;
}

async function takenNames(db: Connection, { name }: Target): Promise<Cell[]> {
  const { rows } = await db.query(
    "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1 AND relname ~ '^ix_.*_4_'",
    [name.schema],
  );
  return rows.flat();
}

/** The SQL that makes a source table one of BIS's state tables: its two hashes, filled, and the key's one indexed. */
export function stateTableSql(
  { definition, source, target, keyColumns, hashedColumns }: Load,
  defaults: DatabaseDefaults,
): string[] {
  if (definition.source.kind !== "table" || source.relation.startsWith("(") || definition.sourceDb) {
    throw new Refusal({
      code: "bad_source",
      cause: "--state adds hash columns to the source, which must be a table.",
      fix: "Use a definition with source or imp, or give --source.",
    });
  }
  const hashes = (["hash_key", "hash_data"] as const).map((role) => ({
    ...layouts.bis.columns[role],
    ...target.roles[role],
  }));
  const [keyHash, dataHash] = hashes.map(({ name }) => ident(String(name)));
  const hashOf = (columns: readonly LoadColumn[]): string =>
    hashSql(
      "digest",
      columns.map((column) => ident(column.source?.name ?? column.name)),
    );
  const index = derivedName("ix_", parseTableName(source.label).name, `_4_${hashes[0]?.name}`);
  return [
    "CREATE EXTENSION IF NOT EXISTS pgcrypto",
    `SET TimeZone = ${literal(defaults.timeZone)}`,
    `SET DateStyle = ${literal(defaults.dateStyle)}`,
    `ALTER TABLE ${source.relation}\n  ${[keyHash, dataHash].map((name) => `ADD COLUMN IF NOT EXISTS ${name} ${layouts.bis.columns.hash_key?.create}`).join(",\n  ")}`,
    `UPDATE ${source.relation} SET\n  ${keyHash} = ${hashOf(keyColumns)},\n  ${dataHash} = ${hashOf(hashedColumns)}`,
    `CREATE INDEX IF NOT EXISTS ${ident(index)} ON ${source.relation} (${keyHash})`,
  ];
}
