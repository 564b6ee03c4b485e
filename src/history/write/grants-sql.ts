import { ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { defaultSequencesSql } from "../plan/checks/rights.ts";
import type { Load } from "../plan/resolve/load.ts";

/** What a second role, such as a scheduler's, needs to load and undo this target. */
export async function grantsSql(db: Connection, { target, definition, source }: Load, role: string): Promise<string[]> {
  const { name, ledger, table } = target;
  const [found] = await db.records<{
    database: string;
    sequences: string[];
    source: { schema: string; name: string } | null;
  }>(
    `SELECT current_database() AS database, ARRAY(SELECT seqrelid::regclass::text FROM (${defaultSequencesSql(table?.oid ?? "0")}) s) AS sequences,
       (SELECT json_build_object('schema', n.nspname, 'name', c.relname) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.oid = to_regclass($1)) AS source`,
    [definition.source.kind === "table" ? source.label : null],
  );
  const schemas = new Set([found?.source?.schema, name.schema, ledger.runs.schema].flatMap((schema) => schema ?? []));
  const grants = [
    `TEMP ON DATABASE ${ident(String(found?.database))}`,
    `USAGE ON SCHEMA ${[...schemas].map(ident).join(", ")}`,
    ...(found?.source ? [`SELECT ON ${qualified(found.source)}`] : []),
    `SELECT, INSERT, UPDATE, DELETE ON ${qualified(name)}`,
    ...(found?.sequences ?? []).map((sequence) => `USAGE ON SEQUENCE ${sequence}`),
    `SELECT, INSERT ON ${qualified(ledger.runs)}`,
    `SELECT, INSERT, DELETE ON ${qualified(ledger.undo)}`,
  ];
  return grants.map((grant) => `GRANT ${grant} TO ${ident(role)}`);
}
