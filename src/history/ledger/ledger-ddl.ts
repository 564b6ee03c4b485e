import { createHash } from "node:crypto";
import { MAX_NAME_BYTES } from "../../warehouse/catalog/table-name.ts";
import { displayName, literal, qualified, type TableName } from "../../warehouse/sql.ts";

/** The format of ledger entries and of the undo data that they describe. */
export const LEDGER_FORMAT = 2;

export function runsTable(schema: string): TableName {
  return { schema, name: "yore_runs" };
}

export function shapesView(schema: string): TableName {
  return { schema, name: "yore_shapes" };
}

/** One for each target. Its name follows from the target's, which is how the ledger's schema is found. */
export function undoTable(schema: string, target: TableName): TableName {
  return { schema, name: derivedName("yore_undo_", target.name, `_${shortHash(qualified(target))}`) };
}

export function memoryTable(schema: string, target: TableName): TableName {
  return { schema, name: derivedName("yore_seen_", target.name, `_${shortHash(qualified(target))}`) };
}

/** A name built around a table's. One that would pass PostgreSQL's limit is shortened, and stays distinct. */
export function derivedName(prefix: string, name: string, suffix: string): string {
  if (Buffer.byteLength(prefix + name + suffix) <= MAX_NAME_BYTES) return prefix + name + suffix;
  const tail = `_${shortHash(name)}${suffix}`;
  const characters = [...name];
  while (Buffer.byteLength(prefix + characters.join("") + tail) > MAX_NAME_BYTES) characters.pop();
  return prefix + characters.join("") + tail;
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

export function createRunsSql(schema: string): string[] {
  const table = qualified(runsTable(schema));
  return [
    `CREATE TABLE IF NOT EXISTS ${table} (
  format smallint NOT NULL,
  target_schema text NOT NULL,
  target_table text NOT NULL,
  run bigint NOT NULL,
  kind text NOT NULL,
  status text NOT NULL,
  run_id text,
  at timestamptz NOT NULL,
  until timestamptz,
  loads jsonb NOT NULL,
  backfill boolean NOT NULL,
  with_delete boolean NOT NULL,
  scope text,
  recorded_at timestamptz NOT NULL,
  recorded_by text NOT NULL,
  inserted bigint NOT NULL,
  updated bigint NOT NULL,
  deleted bigint NOT NULL,
  inplace bigint NOT NULL,
  unchanged bigint NOT NULL,
  left_out bigint NOT NULL,
  rows_added bigint NOT NULL,
  rows_altered bigint NOT NULL,
  rows_removed bigint NOT NULL,
  source text NOT NULL,
  definition text NOT NULL,
  key_columns text[] NOT NULL,
  shape jsonb NOT NULL,
  starts_afresh boolean NOT NULL,
  adopted_until timestamptz,
  leaves_rows boolean NOT NULL,
  undoes bigint[] NOT NULL,
  undo jsonb,
  token uuid NOT NULL,
  PRIMARY KEY (target_schema, target_table, run)
)`,
    `COMMENT ON TABLE ${table} IS 'The ledger of yore: every run and undo of the history tables that use it. Rows are only ever added.'`,
  ];
}

/**
 * Shows each table's readers how it was loaded, so that they get its owner's answers: the columns of the ledger that
 * `stands` and the shape need, and no note, SQL or user. OFFSET 0 keeps it from being written to.
 */
export function createShapesSql(schema: string): string[] {
  const view = qualified(shapesView(schema));
  return [
    `CREATE OR REPLACE VIEW ${view} WITH (security_barrier) AS
SELECT format, target_schema, target_table, run, kind, status, undoes, starts_afresh, leaves_rows, key_columns,
  shape - 'details' AS shape, inserted + updated + inplace + unchanged AS keys
FROM ${qualified(runsTable(schema))} r
WHERE EXISTS (SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = r.target_schema AND c.relname = r.target_table AND has_any_column_privilege(c.oid, 'SELECT'))
OFFSET 0`,
    `COMMENT ON VIEW ${view} IS 'How yore reads each history table, for the roles that may read that table.'`,
    `GRANT SELECT ON ${view} TO PUBLIC`,
  ];
}

export function createUndoSql(schema: string, target: TableName): string[] {
  const table = qualified(undoTable(schema, target));
  return [
    `CREATE TABLE ${table} (
  run bigint NOT NULL,
  step smallint NOT NULL,
  entries text[] NOT NULL
)`,
    // Compressing it would cost a large run more time than writing it.
    `ALTER TABLE ${table} ALTER entries SET STORAGE EXTERNAL`,
    `CREATE INDEX ON ${table} (run, step)`,
    `COMMENT ON TABLE ${table} IS ${literal(`What yore needs to undo the latest runs of ${displayName(target)}.`)}`,
  ];
}

/** A published table takes no UPDATE or DELETE without an identity, and no index can be one while a key may hold NULL. */
export function replicaIdentitySql(table: TableName): string {
  return `ALTER TABLE ${qualified(table)} REPLICA IDENTITY FULL`;
}
