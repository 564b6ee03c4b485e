/** Names for SQL that a person will read and run: quoted only where they must be. */
import { displayIdent, ident, type TableName } from "../sql.ts";

/** The words that no PostgreSQL from 14 to 18 takes for a name. */
const RESERVED = new Set(
  `all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation column
  concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze from
  full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit localtime
  localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references returning
  right select session_user similar some symmetric system_user table tablesample then to trailing true union unique user
  using variadic verbose when where window with`.split(/\s+/),
);

export function printedIdent(name: string): string {
  return RESERVED.has(name) ? ident(name) : displayIdent(name);
}

export function printedName({ schema, name }: TableName): string {
  return `${printedIdent(schema)}.${printedIdent(name)}`;
}

/** Up to the action, such as TYPE text. */
export function alterColumn(table: TableName, column: string): string {
  return `ALTER TABLE ${printedName(table)} ALTER COLUMN ${printedIdent(column)}`;
}
