import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { displayName, type TableName } from "../sql.ts";
import type { Connection } from "../warehouse.ts";
import type { Table } from "./table.ts";
import { resolveTableName } from "./table-name.ts";

// A type has a true equality when every type inside it can be sorted. The `=` of box and circle compares areas.
const TYPES = `
  used AS (SELECT DISTINCT atttypid AS root FROM attributes),
  unwrapped AS (
    SELECT root, root AS type, -1 AS modifier FROM used
    UNION ALL
    SELECT u.root, t.typbasetype, greatest(u.modifier, t.typtypmod)
    FROM unwrapped u JOIN pg_type t ON t.oid = u.type AND t.typtype = 'd'
  ),
  parts AS (
    SELECT root, root AS type FROM used
    UNION
    SELECT p.root, part.type
    FROM parts p JOIN pg_type t ON t.oid = p.type, LATERAL (
      SELECT t.typbasetype WHERE t.typtype = 'd'
      UNION ALL SELECT t.typelem WHERE t.typelem <> 0 AND t.typlen = -1
      UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
    ) part(type)
  ),
  peeled AS (
    SELECT root, root AS type, 0 AS arrays, 0 AS depth FROM used WHERE root >= 10000
    UNION ALL
    SELECT root, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, arrays + (t.typtype <> 'd')::int, depth + 1
    FROM peeled p JOIN pg_type t ON t.oid = p.type WHERE t.typtype = 'd' OR (t.typelem <> 0 AND t.typlen = -1)
  ),
  cores AS MATERIALIZED (
    SELECT DISTINCT ON (root) root, type, arrays,
      arrays > 1 OR (type >= 16384 AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_type'::regclass AND objid = type AND deptype = 'e')) AS borrowed
    FROM peeled ORDER BY root, depth DESC
  ),
  sortable AS MATERIALIZED (
    SELECT opcintype AS type, opcnamespace AS schema FROM pg_opclass
    WHERE opcdefault AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
  ),
  unsortable AS MATERIALIZED (
    SELECT p.root, p.type FROM parts p JOIN pg_type t ON t.oid = p.type
    WHERE t.typtype = 'b' AND NOT (t.typelem <> 0 AND t.typlen = -1) AND t.oid NOT IN (SELECT type FROM sortable)
      AND NOT EXISTS (SELECT FROM pg_cast WHERE castsource = t.oid AND castmethod = 'b' AND castcontext = 'i')
  ),
  types AS MATERIALIZED (
    SELECT u.root, u.type AS base, u.modifier, t.typcategory,
      CASE
        WHEN u.root NOT IN (SELECT root FROM unsortable) THEN json_build_object('kind', 'operator', 'schema',
          coalesce((SELECT nspname FROM sortable s JOIN pg_namespace n ON n.oid = s.schema WHERE s.type = u.type), 'pg_catalog'))
        WHEN u.type = 'json'::regtype THEN '{"kind": "cast", "type": "jsonb"}'
        WHEN 'json'::regtype IN (t.typelem, (SELECT typbasetype FROM pg_type WHERE oid = t.typelem))
          THEN '{"kind": "cast", "type": "jsonb[]"}'
        ELSE '{"kind": "cast", "type": "text"}'
      END AS equality
    FROM unwrapped u JOIN pg_type t ON t.oid = u.type AND t.typtype <> 'd'
  )`;

const COLUMNS = `
  SELECT coalesce(json_agg(json_build_object(
    'name', a.attname, 'type', format_type(a.atttypid, a.atttypmod), 'baseType', format_type(t.base, -1),
    'domain', t.base <> t.root, 'modifier', greatest(a.atttypmod, t.modifier), 'category', t.typcategory,
    'collatable', a.attcollation <> 0,
    'collation', nullif(nullif(a.attcollation, 0), '"default"'::regcollation)::regcollation::text, 'equality', t.equality,
    'holdsInterval', a.atttypid IN (SELECT root FROM parts WHERE type = 'interval'::regtype),
    'plainType', nullif((
      SELECT CASE WHEN borrowed THEN 'text' || repeat('[]', (arrays = 1)::int)
        WHEN arrays = 1 AND type <> (SELECT typelem FROM pg_type WHERE oid = t.base) THEN format_type(type, -1) || '[]'
        ELSE format_type(t.base, greatest(a.atttypmod, t.modifier)) END
      FROM cores WHERE root = t.root), format_type(a.atttypid, a.atttypmod)),
    'ownCollation', a.attcollation >= 16384 AND (
      SELECT collisdeterministic AND collnamespace <> 'pg_catalog'::regnamespace FROM pg_collation WHERE oid = a.attcollation),
    'notNull', a.never_null, 'refusesNull', a.attnotnull, 'identity', a.attidentity <> '', 'generated', a.attgenerated <> '',
    'defaultSql', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum),
    'comment', (SELECT description FROM pg_description
      WHERE objoid = a.attrelid AND classoid = 'pg_class'::regclass AND objsubid = a.attnum)
  ) ORDER BY a.attnum), '[]')
  FROM attributes a JOIN types t ON t.root = a.atttypid`;

// An index proves nothing if it is partial, invalid or deferrable, lets NULLs repeat, compares in a way of its own,
// or sits on a parent whose children it does not cover.
const UNIQUE_KEYS = `
  SELECT coalesce(json_agg(json_build_object(
    'name', (SELECT relname FROM pg_class WHERE oid = i.indexrelid), 'columns', k.columns, 'primary', i.indisprimary,
    'partial', i.indpred IS NOT NULL,
    'proven', i.indpred IS NULL AND i.indisvalid AND i.indimmediate AND k.plain
      AND (k.not_null OR coalesce((to_jsonb(i) ->> 'indnullsnotdistinct')::boolean, false))
      AND NOT (c.relkind = 'r' AND c.relhassubclass)
  ) ORDER BY i.indisprimary DESC, i.indexrelid), '[]')
  FROM pg_index i, LATERAL (
    SELECT json_agg(a.attname ORDER BY n) AS columns, bool_and(a.never_null) AS not_null,
      bool_and(a.attcollation = i.indcollation[n] AND (SELECT opcdefault AND opcintype = ALL (
        SELECT type FROM sortable WHERE type = a.atttypid) FROM pg_opclass WHERE oid = i.indclass[n])) AS plain
    FROM generate_series(0, i.indnkeyatts - 1) n JOIN attributes a ON a.attnum = i.indkey[n]
  ) k
  WHERE i.indrelid = c.oid AND i.indisunique AND i.indexprs IS NULL`;

// Found through the catalog, since to_regclass fails in a schema that the role may not use. NOT NULL proves nothing
// where it is NOT VALID, or on a foreign table.
const TABLE = `
  WITH RECURSIVE relation AS (
    SELECT * FROM pg_class WHERE relname = $2 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relnamespace =
      CASE $1::name WHEN 'pg_temp' THEN pg_my_temp_schema() ELSE (SELECT oid FROM pg_namespace WHERE nspname = $1) END
  ),
  attributes AS (
    SELECT *, attnotnull AND (SELECT relkind <> 'f' FROM relation) AND NOT EXISTS (
      SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum] AND NOT convalidated) AS never_null
    FROM pg_attribute WHERE attrelid = (SELECT oid FROM relation) AND attnum > 0 AND NOT attisdropped
  ),
  ${TYPES}
  SELECT c.oid::text, $1::text AS schema, c.relname AS name,
    CASE c.relkind WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned table' WHEN 'v' THEN 'view'
      WHEN 'm' THEN 'materialized view' ELSE 'foreign table' END AS kind,
    (${COLUMNS}) AS columns,
    (${UNIQUE_KEYS}) AS "uniqueKeys",
    CASE WHEN c.reltuples >= 0 THEN c.reltuples::bigint END AS "estimatedRows",
    row_security_active(c.oid) AS "rowSecurity",
    EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND confrelid = c.oid) AS referenced,
    obj_description(c.oid, 'pg_class') AS comment
  FROM relation c`;

export async function findTable(db: Connection, name: TableName): Promise<Table | undefined> {
  const [table] = await db.records<Table>(TABLE, [name.schema, name.name]);
  return table;
}

/** `where` is the file and line that names the table. */
export async function requireTable(db: Connection, typed: string, where?: string): Promise<Table> {
  const name = await resolveTableName(db, typed);
  const table = await findTable(db, name);
  if (table) return table;
  throw await unknownTable(db, name, where);
}

/** "Did you mean …?" for a table that does not exist; empty in a database with no tables. */
export async function suggestTable(db: Connection, name: TableName): Promise<string> {
  const tables = await db.records<TableName>(
    `SELECT n.nspname AS schema, c.relname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
     WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'`,
  );
  const namesakes = tables.filter((table) => table.name.toLowerCase() === name.name.toLowerCase());
  return suggestNearest(displayName(name), (namesakes.length > 0 ? namesakes : tables).map(displayName));
}

export async function unknownTable(db: Connection, name: TableName, where?: string): Promise<Refusal> {
  return new Refusal({
    code: "unknown_table",
    cause: `${where ? `${where}: ` : ""}There is no table or view ${displayName(name)}.`,
    fix: (await suggestTable(db, name)) || "Check that you are connected to the right database.",
  });
}

/** The sequences that a table's defaults draw on. */
export function defaultSequencesSql(oid: string): string {
  return `SELECT s.seqrelid FROM pg_attrdef a JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = a.oid
    JOIN pg_sequence s ON s.seqrelid = d.refobjid WHERE a.adrelid = ${oid}`;
}
