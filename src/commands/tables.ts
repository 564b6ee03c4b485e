import { hasBusinessKey, type LayoutName, layouts, recogniseLayout, undoTable } from "../history/index.ts";
import type { TableKind } from "../warehouse/catalog/table.ts";
import { escapeLike, parseTablePattern, type TablePattern } from "../warehouse/catalog/table-pattern.ts";
import { allOf, literal, type TableName } from "../warehouse/sql.ts";
import type { Cell, Connection } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";

export interface TableEntry extends TableName {
  readonly kind: TableKind;
  /** Null for a view, and for a table that was never analysed. */
  readonly estimatedRows: number | null;
  /** Set on a history: one that yore has loaded, or that has a layout's period columns and no key apart from them. */
  readonly layout?: LayoutName;
}

export interface TableSearch {
  /** As in psql: `cust*`, `stage.*`, `"Mixed Case"`. */
  readonly pattern?: string;
  /** A schema's exact name. */
  readonly schema?: string;
  readonly limit?: number;
}

const kinds: Readonly<Record<string, TableKind>> = {
  r: "table",
  p: "partitioned table",
  v: "view",
  m: "materialized view",
  f: "foreign table",
};

const periodNames = Object.values(layouts).flatMap(({ columns }) => [columns.valid_from.name, columns.valid_to.name]);

/** Tables and views in order of schema and name. */
export function listTables(context: Context, search: TableSearch = {}): Promise<TableEntry[]> {
  return context.warehouse.use("browse", context.signal, (db) => searchTables(db, search));
}

/** Reads the catalog alone, so a lock on a table cannot hold it up. */
async function searchTables(db: Connection, search: TableSearch): Promise<TableEntry[]> {
  const { rows } = await db.query(
    `SELECT n.nspname, c.relname, c.relkind, round(coalesce(parts.rows, nullif(c.reltuples, -1)))::bigint,
       CASE WHEN periods.attrelid IS NOT NULL THEN json_build_object(
         'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
         'keys', ARRAY(
           SELECT json_build_object('partial', i.indpred IS NOT NULL OR i.indexprs IS NOT NULL, 'columns',
             ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (i.indkey)))
           FROM pg_index i WHERE i.indrelid = c.oid AND (i.indisunique OR i.indisexclusion))) END
     FROM pg_class c
     JOIN pg_namespace n ON n.oid = c.relnamespace
     LEFT JOIN (
       SELECT i.inhparent, sum(nullif(p.reltuples, -1)::float8) AS rows
       FROM pg_inherits i JOIN pg_class p ON p.oid = i.inhrelid AND p.relispartition GROUP BY 1
     ) parts ON parts.inhparent = c.oid
     LEFT JOIN (
       SELECT attrelid FROM pg_attribute
       WHERE attnum > 0 AND lower(attname) IN (${periodNames.map(literal).join(", ")}) GROUP BY 1
     ) periods ON periods.attrelid = c.oid
     WHERE c.relkind IN (${Object.keys(kinds).map(literal).join(", ")}) AND c.relpersistence <> 't'
       AND ${matches(parseTablePattern(search.pattern ?? "*"), search.schema)}
     ORDER BY 1, 2 LIMIT $1`,
    [search.limit?.toString() ?? null],
  );
  const undo = await db.query(
    "SELECT relname FROM pg_class WHERE starts_with(relname, 'yore_undo_') AND relkind = 'r'",
  );
  const undoNames = new Set(undo.rows.flat());
  function layoutOf(table: TableName, periods: Cell | undefined): LayoutName | undefined {
    const { columns = [], keys = [] } = JSON.parse(periods ?? "{}");
    const layout = recogniseLayout(columns);
    if (undoNames.has(undoTable("", table).name)) return layout ?? "standard";
    return layout === "standard" && hasBusinessKey(columns, keys) ? undefined : layout;
  }
  return rows.map(([schema, name, kind, estimate, periods]) => ({
    schema: schema as string,
    name: name as string,
    kind: kinds[kind as string] as TableKind,
    estimatedRows: estimate ? Number(estimate) : null,
    layout: layoutOf({ schema, name } as TableName, periods),
  }));
}

/** System tables, undo data and partitions are listed only for a pattern that asks for them and not for more. */
function matches(pattern: TablePattern, schema: string | undefined): string {
  const name = literal(pattern.name);
  const asksForSystem = [schema && escapeLike(schema), pattern.schema, pattern.name].some((part) =>
    /^(pg|information)\\_/.test(part ?? ""),
  );
  return allOf([
    `c.relname LIKE ${name}`,
    pattern.schema !== undefined && `n.nspname LIKE ${literal(pattern.schema)}`,
    schema !== undefined && `n.nspname = ${literal(schema)}`,
    !asksForSystem && "NOT starts_with(n.nspname, 'pg_') AND n.nspname <> 'information_schema'",
    !pattern.name.startsWith(escapeLike("yore_")) && "c.relname !~ '^yore_(undo_|seen_|shapes$)'",
    `NOT (c.relispartition AND c.oid IN (
       SELECT i.inhrelid FROM pg_inherits i JOIN pg_class parent ON parent.oid = i.inhparent
       WHERE parent.relname LIKE ${name}))`,
  ]);
}
