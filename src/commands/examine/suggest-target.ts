import { derivedName } from "../../history/index.ts";
import type { TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";

/**
 * `<name>_history` in a schema that this role may create tables in: one that has that history already, else one
 * with a ledger, else the source's own.
 */
export async function targetFor(db: Connection, source: { schema?: string; name: string }): Promise<TableName> {
  const name = derivedName("", source.name, "_history");
  const { rows } = await db.query(
    `SELECT n.nspname FROM pg_namespace n,
       LATERAL (SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = 'yore_runs')) l (has_ledger)
     WHERE NOT starts_with(n.nspname, 'pg_') AND n.nspname <> 'information_schema'
       AND has_schema_privilege(n.oid, 'CREATE') AND has_schema_privilege(n.oid, 'USAGE')
     ORDER BY has_ledger AND EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid AND relname = $2) DESC,
       has_ledger AND n.nspname = $1 DESC, has_ledger DESC, n.nspname = $1 DESC, n.nspname = current_schema() DESC, n.oid
     LIMIT 1`,
    [source.schema ?? "", name],
  );
  return { schema: rows[0]?.[0] ?? source.schema ?? "public", name };
}
