import { Refusal } from "../../refusal.ts";
import { ident, type TableName } from "../sql.ts";
import type { Connection } from "../warehouse.ts";

const PART = String.raw`\s*("(?:[^"]|"")+"|[^\s."]+)\s*`;
const NAME = new RegExp(`^(?:${PART}\\.)?${PART}$`, "u");
export const MAX_NAME_BYTES = 63;

/** A table's name by SQL's rules: folded to lower case unless quoted. */
export function parseTableName(typed: string): { schema?: string; name: string } {
  const [, schema, name] = NAME.exec(typed) ?? [];
  if (name === undefined) {
    throw new Refusal({
      code: "bad_name",
      cause: `${JSON.stringify(typed)} is not a table's name.`,
      fix: 'Write schema.table, with "double quotes" around a part that holds spaces, dots or capitals.',
    });
  }
  return { schema: schema === undefined ? undefined : unquote(schema), name: unquote(name) };
}

function unquote(part: string): string {
  const name = part.startsWith('"')
    ? part.slice(1, -1).replaceAll('""', '"')
    : part.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
  // PostgreSQL would cut it silently, and two long names could then be one table.
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw new Refusal({
      code: "bad_name",
      cause: `The name ${part} is longer than PostgreSQL's ${MAX_NAME_BYTES} bytes.`,
      fix: "Shorten it.",
    });
  }
  return name;
}

/** Without a schema, the name means the table on the search path, else a new one in the current schema. */
export async function resolveTableName(db: Connection, typed: string): Promise<TableName> {
  const { schema, name } = parseTableName(typed);
  if (schema !== undefined) return { schema, name };
  const { rows } = await db.query(
    `SELECT coalesce(
       (SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = to_regclass($1)),
       current_schema())`,
    [ident(name)],
  );
  return { schema: rows[0]?.[0] ?? "public", name };
}
