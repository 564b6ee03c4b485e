import { oneSelect } from "../../source/one-select.ts";
import { fillTargetNames } from "../../source/target-names.ts";
import { defaultSequencesSql } from "../../warehouse/catalog/describe-table.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import { embedded, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { type OwnTable, WRITER_RIGHTS } from "../ledger/access.ts";
import type { Load } from "./load.ts";

interface Used {
  readonly schema: string;
  /** A table to read or a sequence to draw on. Types and functions need only their schema. */
  readonly name: string | null;
  readonly sequence: boolean | null;
}

/** $1 and $2 are the source and its loop. The temporary view of a query stands for the tables that it reads. */
function usedSql(targetOid: string): string {
  return `WITH relations(oid) AS (
      SELECT to_regclass($1)::oid
      UNION SELECT d.refobjid FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
        WHERE v.oid IN (to_regclass($1), to_regclass($2)) AND v.relpersistence = 't'
      UNION ${defaultSequencesSql(targetOid)}
    ), used(namespace, name, sequence) AS (
      SELECT relnamespace, relname, relkind = 'S' FROM pg_class JOIN relations USING (oid) WHERE relpersistence <> 't'
      UNION SELECT t.typnamespace, NULL, NULL FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid IN (to_regclass($1), ${targetOid})
      UNION SELECT extnamespace, NULL, NULL FROM pg_extension WHERE extname = 'pgcrypto' AND $3
    )
    SELECT n.nspname AS schema, name, sequence FROM used JOIN pg_namespace n ON n.oid = namespace
    WHERE n.nspname !~ '^pg_' ORDER BY 1, 2`;
}

async function loopView(db: Connection, { definition, target }: Load, scratch: Scratch): Promise<string | null> {
  if (!definition.loopQuery) return null;
  const tokens = oneSelect(
    fillTargetNames(definition.loopQuery, target.name, "loop_query"),
    "loop_query",
    "loop_query",
  );
  const view = scratch.sql("loop", "VIEW");
  await db.query(`CREATE VIEW ${view} AS SELECT FROM ${embedded(tokens.map(({ text }) => text).join(""))} loop`);
  return view;
}

/** What a second role, such as a scheduler's, needs to load and undo this target. */
export async function grantsSql(db: Connection, load: Load, role: string): Promise<string[]> {
  const { target, definition, source } = load;
  const { name, ledger, table, roles } = target;
  const hashes = Boolean(roles.hash_key ?? roles.hash_data);
  const relation = definition.source.kind === "files" ? null : source.relation;
  const scratch = new Scratch();
  const loop = await loopView(db, load, scratch);
  const used = await db.records<Used>(usedSql(table?.oid ?? "0"), [relation, loop, String(hashes)]);
  await scratch.drop(db);
  const { rows } = await db.query("SELECT current_database()");
  const schemas = new Set([...used.map(({ schema }) => schema), name.schema, ledger.runs.schema]);
  const grants = [
    `TEMP ON DATABASE ${ident(String(rows[0]?.[0]))}`,
    `USAGE ON SCHEMA ${[...schemas].map(ident).join(", ")}`,
    ...used.flatMap(({ schema, name, sequence }) =>
      name === null ? [] : `${sequence ? "USAGE ON SEQUENCE" : "SELECT ON"} ${qualified({ schema, name })}`,
    ),
    `SELECT, INSERT, UPDATE, DELETE ON ${qualified(name)}`,
    ...Object.entries(WRITER_RIGHTS).map(
      ([which, rights]) => `${rights.join(", ")} ON ${qualified(ledger[which as OwnTable])}`,
    ),
  ];
  return grants.map((grant) => `GRANT ${grant} TO ${ident(role)}`);
}
