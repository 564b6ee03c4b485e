/** SQL for users to keep: a history as of any time, in a form that joins. */

import { Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { asZone, displayName, ident, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { derivedName } from "../ledger/ledger-ddl.ts";
import { type History, plainColumns } from "../table/target.ts";
import { liveAt } from "./read-history.ts";

const MARK = "Made by yore ddl --views.";
/** No STRICT, SET or SECURITY DEFINER: any of them would keep the planner from inlining the function. */
const INLINED = "LANGUAGE sql STABLE PARALLEL SAFE";

function beside({ name }: History, suffix: string): TableName {
  return { schema: name.schema, name: derivedName("", name.name, suffix) };
}

/** Whether the row holds at `time`, a timestamptz, in any session's zone. */
function holdsAt(history: History, row: string, time: string): string {
  const local = `(${time} AT TIME ZONE ${literal(asZone(history.timeZone))})`;
  return liveAt(history, row, { timestamptz: time, timestamp: local, date: `${local}::date` }[history.period.type]);
}

/** A body in text ties the function to no column, so that none is kept from being dropped or altered. */
function body(sql: string): string {
  let tag = "$$";
  while (`${sql}$`.includes(tag)) tag = `$_${tag.slice(1)}`;
  return `${tag}\n${sql}\n${tag}`;
}

/**
 * `<target>_asof(timestamptz)` and `<target>_current`. The view reads through a function, which runs with the
 * caller's rights on every server; a view on the table would lend its owner's, and pin the columns.
 */
export async function viewsSql(db: Connection, history: History): Promise<string[]> {
  const [asOf, current] = [qualified(beside(history, "_asof")), qualified(beside(history, "_current"))];
  const { exists, isOurs } = await db.one<{ exists: boolean; isOurs: boolean }>(
    `SELECT c IS NOT NULL AS exists, obj_description(c, 'pg_class') LIKE '%' || $2 AS "isOurs" FROM to_regclass($1) c`,
    [current, MARK],
  );
  if (exists && !isOurs) {
    const cause = `${displayName(beside(history, "_current"))} exists already, and yore did not make it.`;
    throw new Refusal({ code: "name_taken", cause, fix: "Rename it, then print this again." });
  }
  const table = qualified(history.name);
  const columns = plainColumns(history);
  const typed = columns.map((column) => `${ident(column.name)} ${column.baseType}`);
  return [
    `CREATE OR REPLACE FUNCTION ${asOf}(timestamptz) RETURNS SETOF ${table}\n${INLINED} AS ${body(
      `  SELECT t.* FROM ${table} t\n  WHERE ${holdsAt(history, "t", "$1")}`,
    )}`,
    ...(exists ? [`DROP VIEW ${current}`, `DROP FUNCTION ${current}()`] : []),
    `CREATE FUNCTION ${current}() RETURNS TABLE (${typed.join(", ")})\n${INLINED} AS ${body(currentSql(history, asOf))}`,
    `CREATE VIEW ${current} AS SELECT * FROM ${current}()`,
    `COMMENT ON VIEW ${current} IS ${literal(`The rows of ${displayName(history.name)} that hold now. ${MARK}`)}`,
    `-- The view shows each role only what it may read in the table.\nGRANT SELECT ON ${current} TO PUBLIC`,
  ];
}

function currentSql(history: History, asOf: string): string {
  const columns = plainColumns(history);
  const name = (column: Column): string => ident(column.name);
  const narrow = columns.filter(({ baseType }) =>
    /^(smallint|integer|bigint|real|date|timestamp without)/.test(baseType),
  );
  // Arrays compare only within one type, and coalesce unwraps a domain.
  const comparableType = (column: Column): string => (column.domain ? `coalesce(${name(column)}, NULL)` : name(column));
  const sameTypes = narrow.map((column) => ` OR ARRAY[${comparableType(column)}] = '{}'::${column.baseType}[]`);
  const select = [
    `SELECT ${columns.map(name).join(", ")} FROM ${asOf}(now())`,
    ...(narrow.length > 0
      ? [
          "-- Fails once a column has a wider type, where the result would be rounded.",
          `WHERE true${sameTypes.join("")}`,
        ]
      : []),
  ];
  // Loads add columns behind the technical ones.
  const all = history.table.columns;
  const added = all.slice(all.findLastIndex((column) => !columns.includes(column)) + 1);
  if (added.length === 0) return `  ${select.join("\n  ")}`;
  const nulls = added.map((column) => `nothing::${column.baseType} AS ${name(column)}`);
  return `  -- A column that an undo has dropped is found in "dropped", as NULL. One that was renamed is an error.
  SELECT c.* FROM (
    SELECT ${nulls.join(", ")} FROM (SELECT (
      SELECT CASE WHEN count(*) >= ${all.length} THEN concat('the columns have changed: run yore ddl --views again')::int END
      FROM pg_attribute WHERE attrelid = ${literal(qualified(history.name))}::regclass AND attnum > 0 AND NOT attisdropped
    )::text AS nothing) n
  ) dropped, LATERAL (
    ${select.join("\n    ")}
  ) c`;
}

interface Facts {
  readonly table: string;
  readonly keys: readonly string[];
  readonly time: string;
}

/** A point-in-time join to start from, with a table that seems to refer to this history if there is one. */
export async function joinSql(db: Connection, history: History): Promise<string> {
  const quote = async (names: readonly string[]): Promise<string[]> =>
    (
      await db.query("SELECT quote_ident(name) FROM json_array_elements_text($1) name", [JSON.stringify(names)])
    ).rows.map(String);
  const keys = await quote(history.keyColumns.map(({ name }) => name));
  const values = await quote(history.valueColumns.slice(0, 3).map(({ name }) => name));
  const asOf = beside(history, "_asof");
  const [schema, table, asOfName] = await quote([asOf.schema, history.name.name, asOf.name]);
  const found = await factsFor(db, history);
  const facts = found ?? {
    table: `(SELECT ${keys.join(", ")}, now() - interval '1 month' AS happened_at FROM ${schema}.${table} LIMIT 5)`,
    keys,
    time: "o.happened_at",
  };
  const isMade = await db.count("SELECT count(to_regprocedure($1))", [`${qualified(asOf)}(timestamptz)`]);
  const sameKey = keys.map((key, index) => `h.${key} = o.${facts.keys[index]}`).join(" AND ");
  return [
    ...(found ? [] : ["-- For o, put a table of your own, with the key and a time."]),
    ...(isMade ? [] : [`-- \\ddl ${displayName(history.name)} --views`, "-- prints a function that shortens this."]),
    `SELECT ${["o.*", ...values.map((name) => `h.${name}`)].join(", ")}`,
    `FROM ${facts.table} o`,
    isMade
      ? `LEFT JOIN ${schema}.${asOfName}(${facts.time}) h ON ${sameKey}`
      : `LEFT JOIN ${schema}.${table} h ON ${sameKey}\n  AND ${holdsAt(history, "h", facts.time).replace(" AND ", "\n  AND ")}`,
    "LIMIT 100;",
  ].join("\n");
}

/** The largest readable table, not a history, that has a time and the key under names such as customer_id. */
async function factsFor(db: Connection, history: History): Promise<Facts | undefined> {
  const subject = history.name.name.toLowerCase().replace(/^dim_|s?_(history|hist|snapshot|scd2?)$/g, "");
  const wanted = history.keyColumns.map(({ name, category }) => ({
    names: [`${subject}_${name.toLowerCase()}`, ...(/^id$/i.test(name) ? [] : [name.toLowerCase()])],
    category,
  }));
  const [found] = await db.records<Facts>(
    `WITH keyed AS (
       SELECT attrelid, array_agg(name ORDER BY n) AS keys FROM (
         SELECT DISTINCT ON (a.attrelid, n) a.attrelid, n, quote_ident(a.attname) AS name
         FROM jsonb_array_elements($1) WITH ORDINALITY w (key, n)
         JOIN pg_attribute a ON key -> 'names' ? lower(a.attname)
         JOIN pg_type t ON t.oid = a.atttypid AND t.typcategory::text = key ->> 'category') k
       GROUP BY 1 HAVING count(*) = jsonb_array_length($1))
     SELECT format('%I.%I', n.nspname, c.relname) AS table, k.keys,
       CASE WHEN a.atttypid = 'timestamptz'::regtype THEN format('o.%I', a.attname)
         ELSE format('(o.%I::timestamp AT TIME ZONE %L)', a.attname, $2::text) END AS time
     FROM keyed k JOIN pg_class c ON c.oid = k.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
     JOIN pg_attribute a ON a.attrelid = c.oid AND a.atttypid = ANY ('{date, timestamp, timestamptz}'::regtype[])
     WHERE c.relkind IN ('r', 'p', 'm') AND NOT c.relispartition AND c.relpersistence <> 't' AND c.oid <> $3
       AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
       AND NOT EXISTS (SELECT FROM pg_attribute p WHERE p.attrelid = c.oid AND p.attname ~ '(valid|effective)_from')
     ORDER BY c.reltuples DESC, 1, a.attnum LIMIT 1`,
    [JSON.stringify(wanted), asZone(history.timeZone), history.table.oid],
  );
  return found;
}
