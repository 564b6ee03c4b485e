/** Columns as data. A type is saved by its name in the catalog, and only the server turns that into SQL again. */
import { Refusal } from "../../refusal.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName, ident, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { distributeSql } from "../load/cluster.ts";
import type { LoadColumn } from "../load/load.ts";
import { missingSchemas } from "../load/open-load.ts";
import { addColumnsSql, createIndexesSql, createSchemaSql, createTargetSql } from "../load/target-ddl.ts";
import { type PatchDdl, titled } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import type { RoleColumn, Target } from "../table/target.ts";

export interface SavedColumn {
  readonly name: string;
  readonly type: TableName;
  readonly modifier: number;
  readonly collation: TableName | null;
}

function nameOf(catalog: "type" | "collation", prefix: string, oid: string): string {
  return `(SELECT json_build_object('schema', nspname, 'name', ${prefix}name)
    FROM pg_${catalog} x JOIN pg_namespace n ON n.oid = ${prefix}namespace WHERE x.oid = ${oid})`;
}

/** The same under any role's search path. */
export function savedColumns(db: Connection, table: TableName): Promise<SavedColumn[]> {
  return db.records<SavedColumn>(
    `SELECT attname AS name, ${nameOf("type", "typ", "atttypid")} AS type, atttypmod AS modifier,
       ${nameOf("collation", "coll", `nullif(attcollation, '"default"'::regcollation)`)} AS collation
     FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    [qualified(table)],
  );
}

/** An empty table of columns that the target does not have yet, from which the catalog describes them. */
export async function sampleTable(
  { db, scratch }: Stage,
  purpose: string,
  columns: readonly Pick<Column, "name" | "type" | "collation">[],
): Promise<TableName> {
  const table = scratch.name(purpose);
  const list = columns.map(
    ({ name, type, collation }) => `${ident(name)} ${type}${collation ? ` COLLATE ${collation}` : ""}`,
  );
  await db.query(`CREATE TABLE ${qualified(table)} (${list.join(", ")})`);
  return table;
}

export async function restoreColumns(stage: Stage, saved: readonly SavedColumn[]): Promise<readonly Column[]> {
  if (saved.length === 0) return [];
  const { db } = stage;
  const found = await db.records<{ name: string; type: string; collation: string | null; isGone: boolean }>(
    `SELECT c ->> 'name' AS name, format_type(t.oid, (c ->> 'modifier')::int) AS type, l.oid::regcollation::text AS collation,
       t.oid IS NULL OR (c ->> 'collation' IS NOT NULL AND l.oid IS NULL) AS "isGone"
     FROM json_array_elements($1) WITH ORDINALITY s (c, place)
     LEFT JOIN pg_type t ON t.typname = c #>> '{type,name}'
       AND t.typnamespace = (SELECT oid FROM pg_namespace WHERE nspname = c #>> '{type,schema}')
     LEFT JOIN pg_collation l ON l.oid = to_regcollation(quote_ident(c #>> '{collation,schema}') || '.' || quote_ident(c #>> '{collation,name}'))
     ORDER BY place`,
    [JSON.stringify(saved)],
  );
  const gone = saved[found.findIndex(({ isGone }) => isGone)];
  if (gone) {
    const cause = `Since this plan was made, the type ${displayName(gone.type)} of ${gone.name}, or its collation, was dropped.`;
    throw new Refusal({ code: "stale_plan", cause, fix: "Plan again." });
  }
  return (await findTable(db, await sampleTable(stage, "added", found)))?.columns ?? [];
}

/** Every column that a step may write. */
export function writableColumns(target: Target, added: readonly Column[]): RoleColumn[] {
  return [...(target.table?.columns ?? Object.values(target.roles)), ...added];
}

/** What a load runs around its rows. It is made anew on each side, and never saved. */
export async function rebuildDdl(
  db: Connection,
  target: Target,
  keyColumns: readonly Column[],
  added: readonly Column[],
  distributedBy?: string,
): Promise<PatchDdl> {
  const shared = (await missingSchemas(db, target)).map(createSchemaSql);
  if (added.length === 0) return { shared };
  const created = { target, added };
  if (target.table) return { shared, before: addColumnsSql(created), addedColumns: namesOf(added), altersTable: true };
  const after = titled("Building indexes", await createIndexesSql(db, { target, keyColumns }));
  const column = keyColumns.find(({ name }) => name === distributedBy) as LoadColumn | undefined;
  // The source may be gone by now, so the target cannot be put beside it.
  const distributing = column ? distributeSql(target, { column, colocateWith: undefined }) : [];
  return { shared, before: [...createTargetSql(created), ...distributing], after, altersTable: true };
}
