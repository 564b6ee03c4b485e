import type { Definition } from "../definition/definition.ts";
import { Refusal } from "../refusal.ts";
import type { SqlToken } from "../text/sql-tokens.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Table } from "../warehouse/catalog/table.ts";
import { displayName, qualified } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { copyRows } from "./copy-rows.ts";
import { metRowSecurity, refuseEmptyForeignTables } from "./hidden-rows.ts";
import { locatedError } from "./located-sql.ts";
import { runLoop } from "./loop.ts";
import { oneSelect } from "./one-select.ts";
import { createQueryView } from "./query-view.ts";
import { renamed, withoutCopies } from "./reshape.ts";
import type { Source, SourceRequest } from "./source.ts";
import { withStatedTypes } from "./stated-types.ts";
import { fillTargetNames } from "./target-names.ts";
import { fillVariables, type LoopRow, usesVariables } from "./variables.ts";
import { viewFacts } from "./view-facts.ts";

/** A definition's source as one relation. Call it inside a transaction that may create temporary tables. */
export function openSource(db: Connection, definition: Definition, request: SourceRequest): Promise<Source> {
  return prepare(db, definition, request, true);
}

/** The same for its columns and keys alone: no rows are staged, and an empty loop does not skip it. */
export function describeSource(db: Connection, definition: Definition, request: SourceRequest): Promise<Source> {
  return prepare(db, definition, request, false);
}

async function prepare(db: Connection, definition: Definition, request: SourceRequest, read: boolean): Promise<Source> {
  const found = await findRows(db, definition, request, read);
  if (found.skipped) return found;
  const source =
    definition.source.kind === "files"
      ? found
      : await withStatedTypes(db, await renamed(db, found, definition, request), definition, request);
  const { duplicates = "fail", eventTime } = definition;
  if (!read || duplicates === "fail") return source;
  if (!eventTime) return duplicates === "identical" ? withoutCopies(db, source, definition, request) : source;
  const notice = "duplicates has no effect on a log, which has many rows for a key. event_order settles its ties.";
  return { ...source, notices: [...source.notices, notice] };
}

async function findRows(
  db: Connection,
  definition: Definition,
  request: SourceRequest,
  read: boolean,
): Promise<Source> {
  const { source, sourceDb, loopQuery } = definition;
  const where = (option: string): string => definition.locate?.(option) ?? option;
  const filled = (text: string, option: string): string => fillTargetNames(text, request.target, where(option));
  const select = (sql: string, option: string): SqlToken[] => oneSelect(filled(sql, option), option, where(option));

  if (request.atFilename && source.kind !== "files") {
    const cause = "--at-filename takes each load's time from a file's name, but this source is no file.";
    throw new Refusal({ code: "no_file_date", cause, fix: "Give the files with --file, or use --at or --at-column." });
  }

  if (sourceDb !== undefined) {
    const { openRemote } = await import("./remote/open-remote.ts");
    return (await openRemote(db, sourceDb, definition, request, read)) ?? skipped(definition);
  }

  const query = source.kind === "query" ? select(source.sql, "query") : [];
  const repeated = read && usesVariables(query);
  const loop = loopQuery && (await runLoop(db, select(loopQuery, "loop_query"), repeated, where("loop_query")));
  if (read && loop && loop.rows.length === 0) return skipped(definition);

  if (source.kind === "files") {
    const { openFiles } = await import("./files/open-files.ts");
    return openFiles(db, definition, source.paths, request, read);
  }
  if (source.kind === "table") {
    const table = await requireTable(db, filled(source.name, "source"), where("source"));
    return fromTable(db, table, displayName(table), request, read);
  }

  const sqlFor = (row: LoopRow): string => fillVariables(query, row, where("query"));
  const first = sqlFor(loop ? (loop.rows[0] ?? loop.blank) : []);
  const view = await createQueryView(db, request.scratch.sql("source_query", "VIEW"), first, where("query"));
  if (!loop || !repeated) return fromTable(db, view, "query", request, read);

  request.progress("Running the query for each loop row");
  const described = await fromTable(db, view, "query", request, false);
  try {
    if (request.mayStartAgain) await refuseEmptyForeignTables(db, view.oid);
    const source = await copied(db, described, loop.rows.map(sqlFor), request);
    return {
      ...source,
      rowSecurity: source.rowSecurity || (await metRowSecurity(db, [loop.select], loop.rows.length)),
    };
  } catch (error) {
    throw await locatedError(db, error, where("query"), false);
  }
}

/** A table or view is read in place, so that the planner sees its indexes, unless reading it could write. */
async function fromTable(
  db: Connection,
  table: Table,
  label: string,
  request: SourceRequest,
  read: boolean,
): Promise<Source> {
  const { columns, uniqueKeys } = table;
  const { rowSecurity, mayWrite } =
    table.kind === "view" ? await viewFacts(db, table.oid) : { rowSecurity: table.rowSecurity, mayWrite: false };
  if (read && request.mayStartAgain) await refuseEmptyForeignTables(db, table.oid);
  const relation = qualified(table);
  const kept = table.kind === "view" || table.kind === "foreign table" ? "computed" : "stored";
  const source: Source = { label, relation, columns, uniqueKeys, rowSecurity, kept, skipped: false, notices: [] };
  return read && mayWrite ? copied(db, source, [`TABLE ${relation}`], request) : source;
}

async function copied(db: Connection, source: Source, selects: string[], { scratch }: SourceRequest): Promise<Source> {
  const { relation, rowCount } = await copyRows(db, scratch, source.relation, selects);
  const rowSecurity = source.rowSecurity || (await metRowSecurity(db, selects, rowCount));
  return { ...source, kept: "copied", relation, rowSecurity };
}

function skipped({ source }: Definition): Source {
  const label = source.kind === "table" ? source.name : source.kind;
  return {
    label,
    relation: "",
    columns: [],
    uniqueKeys: [],
    rowSecurity: false,
    kept: "copied",
    skipped: true,
    notices: [],
  };
}
