/**
 * `--where` picks the target's keys here, and the source's rows there. A key that only this side picked would look
 * deleted, so a condition goes to the source only if it is sure to mean the same in both databases.
 */
import { isCode, sqlTokens } from "../../text/sql-tokens.ts";
import type { Column, Table } from "../../warehouse/catalog/table.ts";
import { embedded, literal, qualified } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";

interface Predicate {
  readonly sql: string;
  readonly columns: readonly string[];
  /** It orders text, or asks for its case or classes. */
  readonly collates: boolean;
}

/** Equal where two databases treat text alike. */
export const LOCALE = `SELECT concat_ws(' ', encoding, datcollate, datctype, j ->> 'datlocprovider',
    coalesce(j ->> 'datlocale', j ->> 'daticulocale'), j ->> 'daticurules', j ->> 'datcollversion') AS locale
  FROM pg_database d, to_jsonb(d) j WHERE datname = current_database()`;

// The server records no dependency on what is built in.
const PREDICATE = String.raw`
  SELECT pg_get_expr(indpred, indrelid) AS sql,
    ARRAY(SELECT attname FROM pg_depend JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
      WHERE classid = 'pg_class'::regclass AND objid = indexrelid) AS columns,
    EXISTS (SELECT FROM regexp_split_to_table(indpred::text, '\{') node
      WHERE node ~ ':inputcollids? (\(o (0 )*)?[1-9]' AND coalesce(substring(node, 'funcid (\d+)')::oid::regproc::text, '')
        !~ '^(pg_catalog\.)?"?((text|bpchar)(eq|ne|n?like|cat)?|starts_with|substr|substring|left|right|length|split_part)"?$'
    ) AS collates
  FROM pg_index WHERE indrelid = $1 AND indpred IS NOT NULL
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid <> indrelid)
    AND (current_setting('standard_conforming_strings')::boolean OR strpos(pg_get_expr(indpred, indrelid), chr(92)) = 0)`;

const ALIKE = [
  ["smallint", "integer", "bigint"],
  ["text", "character varying"],
];

/** The condition with its literals spelled out, or undefined. `shape` is an empty table like the source. */
export async function portableScope(
  db: Connection,
  where: string,
  shape: Table,
  targetColumns: readonly Column[],
  remoteLocale: string,
): Promise<string | undefined> {
  const predicate = await asPredicate(db, await withToday(db, where), shape);
  if (!predicate) return undefined;
  const agrees = (name: string): boolean => {
    const [from, to] = [shape.columns, targetColumns].map((columns) => columns.find((column) => column.name === name));
    if (!from || !to) return targetColumns.length === 0;
    const alike = ALIKE.some((types) => types.includes(from.baseType) && types.includes(to.baseType));
    return to.collation === null && (alike || from.baseType === to.baseType);
  };
  if (!predicate.columns.every(agrees)) return undefined;
  const { locale } = await db.one<{ locale: string }>(LOCALE);
  return predicate.collates && locale !== remoteLocale ? undefined : predicate.sql;
}

/** The two servers need not agree on what day it is. */
async function withToday(db: Connection, where: string): Promise<string> {
  const { today } = await db.one<{ today: string }>("SELECT current_date AS today");
  return sqlTokens(where)
    .map((token) => (isCode(token) && /^current_date$/i.test(token.text) ? `${literal(today)}::date` : token.text))
    .join("");
}

/** The server takes a condition for an index only if it depends on nothing but the row. */
async function asPredicate(db: Connection, where: string, shape: Table): Promise<Predicate | undefined> {
  const index = `${shape.name}_scope`;
  try {
    return await db.savepoint(async () => {
      await db.query(`CREATE INDEX ${index} ON ${qualified(shape)} ((1)) WHERE ${embedded(where)}`);
      const [predicate] = await db.records<Predicate>(PREDICATE, [shape.oid]);
      await db.script(`DROP INDEX pg_temp.${index}`);
      return predicate;
    });
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}
