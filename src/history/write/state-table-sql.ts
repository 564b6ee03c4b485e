import { Refusal } from "../../refusal.ts";
import type { DatabaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import { parseTableName } from "../../warehouse/catalog/table-name.ts";
import { ident, literal } from "../../warehouse/sql.ts";
import { layouts } from "../layout/layouts.ts";
import { derivedName } from "../ledger/ledger-ddl.ts";
import type { Load, LoadColumn } from "../plan/resolve/load.ts";
import { hashSql } from "../plan/row-values.ts";

/** The SQL that makes a source table one of BIS's state tables: its two hashes, filled, and the key's one indexed. */
export function stateTableSql(
  { definition, source, target, keyColumns, hashedColumns }: Load,
  defaults: DatabaseDefaults,
): string[] {
  if (definition.source.kind !== "table") {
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
