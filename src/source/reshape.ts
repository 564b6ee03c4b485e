/** `rename` and `duplicates: identical`, which are the same for every kind of source once it is a relation. */
import type { Definition } from "../definition/definition.ts";
import { type Problem, type Refusal, refuseAt } from "../refusal.ts";
import { counted } from "../text/count.ts";
import { suggestNearest } from "../text/nearest.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { MAX_NAME_BYTES } from "../warehouse/catalog/table-name.ts";
import { ident } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Source, SourceRequest } from "./source.ts";
import { unreadColumns } from "./unread-columns.ts";

/** The source with its columns under their new names. A file's have them from its header on. */
export async function renamed(
  db: Connection,
  source: Source,
  definition: Definition,
  request: SourceRequest,
): Promise<Source> {
  const names = newNames(source, definition);
  if (names.size === 0) return source;
  const rename = (name: string): string => names.get(name) ?? name;
  const relation = request.scratch.sql("source_renamed", "VIEW");
  const shown = (await readable(db, source)).map(({ name }) => `${ident(name)} AS ${ident(rename(name))}`);
  await db.script(`CREATE VIEW ${relation} AS SELECT ${shown.join(", ")} FROM ${source.relation}`);
  return {
    ...source,
    relation,
    kept: source.kept === "stored" ? "computed" : source.kept,
    columns: source.columns.map((column) => ({ ...column, name: rename(column.name) })),
    uniqueKeys: source.uniqueKeys.map((key) => ({ ...key, columns: key.columns.map(rename) })),
  };
}

function newNames({ columns, label }: Source, { csv, locate }: Definition): Map<string, string> {
  const names = new Map<string, string>();
  const refuse = (from: string, problem: Problem): Refusal => refuseAt(locate?.("rename", from) ?? "rename", problem);
  const pairs = Object.entries(csv.rename);
  for (const [from, to] of pairs) {
    const column = matchColumn(columns, from);
    if (column && column.name !== to) names.set(column.name, to);
  }
  const after = columns.map(({ name }) => ({ name: names.get(name) ?? name }));
  for (const [from, to] of pairs) {
    // A spelling that the source has left behind may stay, as long as something gives the column.
    if (!matchColumn(after, to)) {
      const fix = suggestNearest(from, namesOf(columns)) || "Write the source's name first, then the target's.";
      throw refuse(from, {
        code: "unknown_column",
        cause: `rename names ${from}, but ${label} has no such column.`,
        fix,
      });
    }
    if (after.filter(({ name }) => name === to).length > 1) {
      const cause = `Two columns of ${label} would both be ${to}.`;
      throw refuse(from, { code: "bad_option", cause, fix: "Give the other one a new name too." });
    }
    if (Buffer.byteLength(to) > MAX_NAME_BYTES) {
      throw refuse(from, {
        code: "bad_option",
        cause: `${to} is over PostgreSQL's ${MAX_NAME_BYTES} bytes.`,
        fix: "Shorten it.",
      });
    }
  }
  return names;
}

/** Rows that are the same in every column that is read become one. Any others with one key stay, to be refused. */
export async function withoutCopies(
  db: Connection,
  source: Source,
  definition: Definition,
  request: SourceRequest,
): Promise<Source> {
  const excluded = unreadColumns(source.columns, definition, request);
  const columns = (await readable(db, source)).filter((column) => !excluded.includes(column));
  const names = [...namesOf(columns), ...(source.dated ? [source.dated.column] : [])].map(ident);
  // With the key among them, a condition on it reaches the source's indexes. Text tells 1.0 from 1.00, and suits json.
  const keys = (request.keyColumns ?? []).flatMap((name) => matchColumn(columns, name) ?? []);
  const sortable = keys.filter(({ equality }) => equality.kind === "operator").map(({ name }) => ident(name));
  const sameness = [...sortable, `ROW(${names.join(", ")})::text COLLATE "C"`];
  const unread = excluded.map(({ type, name }) => `NULL::${type} AS ${ident(name)}`);
  const select = `SELECT DISTINCT ON (${sameness.join(", ")}) ${[...names, ...unread].join(", ")} FROM ${source.relation}`;
  if (source.kept !== "copied") {
    const relation = request.scratch.sql("source_distinct", "VIEW");
    await db.script(`CREATE VIEW ${relation} AS ${select}`);
    return { ...source, relation, kept: "computed" };
  }
  const relation = request.scratch.sql("source_distinct");
  const { rowCount } = await db.query(`CREATE TABLE ${relation} AS ${select}`);
  await db.script(`ANALYZE ${relation}`);
  const copies = (await db.count(`SELECT count(*) FROM ${source.relation}`)) - rowCount;
  const notices = copies > 0 ? [`Dropped ${counted(copies, "copy", "copies")} of other rows.`] : [];
  return { ...source, relation, notices: [...source.notices, ...notices] };
}

/** A view needs the right to read each column that it names, whether or not a load uses it. */
async function readable(db: Connection, { relation, columns }: Source): Promise<readonly Column[]> {
  const { rows } = await db.query(
    `SELECT attname FROM pg_attribute
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')`,
    [relation],
  );
  const granted = rows.map(String);
  // With no right at all, the server's own refusal says more than a missing column would.
  return granted.length === 0 ? columns : columns.filter(({ name }) => granted.includes(name));
}
