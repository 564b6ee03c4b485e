import { readOptions } from "../../definition/edit.ts";
import { derivedName, findTarget } from "../../history/index.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import { displayName, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { readLastDefinition, unlessRefused } from "../last-definition.ts";

interface SourceName {
  readonly schema?: string;
  readonly name: string;
  readonly option: "source" | "query" | "file";
  readonly sourceDb?: string;
}

/** `<name>_history`, or a longer name where that is another table's history, no history at all, or `taken`. */
export async function targetFor(
  db: Connection,
  source: SourceName,
  taken: ReadonlySet<string> = new Set(),
): Promise<TableName> {
  for (let attempt = 0; ; attempt++) {
    const prefix = attempt > 0 && source.schema ? `${source.schema}_` : "";
    const suffix = attempt > (source.schema ? 1 : 0) ? `_history_${attempt + (source.schema ? 0 : 1)}` : "_history";
    const target = await placed(db, source, derivedName("", prefix + source.name, suffix));
    if (!taken.has(displayName(target)) && (await isFor(db, target, source))) return target;
  }
}

async function isFor(
  db: Connection,
  target: TableName,
  { schema = "", name, option, sourceDb }: SourceName,
): Promise<boolean> {
  if (!(await findTable(db, target))) return true;
  if (!(await unlessRefused(findTarget(db, { target: qualified(target) })))) return false;
  const last = await readLastDefinition(db, qualified(target));
  if (!last) return option !== "query";
  const loaded = readOptions(last.yaml);
  // A table's history may last have been filled from files.
  if (loaded.file) return option !== "query";
  const isSame = [loaded.source, last.source].includes(displayName({ schema, name })) && loaded.source_db === sourceDb;
  return option === "source" && isSame;
}

/** In a schema that this role may create tables in: one that has that history, else a ledger, else the source. */
async function placed(db: Connection, source: SourceName, name: string): Promise<TableName> {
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
