import { statSync } from "node:fs";
import { basename } from "node:path";
import { Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, ident, qualified } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import type { Source, SourceRequest } from "../source.ts";
import { BadCell, wouldCut } from "./bad-cell.ts";
import { type PlacedFile, readCells } from "./cells.ts";
import { Doubts } from "./doubts.ts";
import { findBadCells } from "./find-bad-cells.ts";
import { isDataError, misfit, stagedType } from "./fit.ts";

export interface Staging {
  readonly files: readonly PlacedFile[];
  readonly columns: readonly Column[];
  /** The name under which each row gives its file's index. */
  readonly fileColumn: string | undefined;
  /** Times without a zone are in UTC. */
  readonly utc: boolean;
}

/** Streams the files into a temporary table, and gives a view of it in the columns' exact types. */
export async function stageFiles(
  db: Connection,
  staging: Staging,
  request: SourceRequest,
): Promise<Pick<Source, "relation" | "notices">> {
  const { files, columns, fileColumn, utc } = staging;
  const table = request.scratch.name("file_rows");
  const view = request.scratch.sql("file_view", "VIEW");
  const staged = columns.map((column, index) => ({ name: `c${index}`, type: stagedType(column) }));
  const shown = columns.map(
    ({ name, type, collation }, index) =>
      `c${index}::${type}${collation ? ` COLLATE ${collation}` : ""} AS ${ident(name)}`,
  );
  if (fileColumn) {
    staged.push({ name: "file", type: "integer" });
    shown.push(`file AS ${ident(fileColumn)}`);
  }
  await db.script(`CREATE TABLE ${qualified(table)} (${staged.map(({ name, type }) => `${name} ${type}`).join(", ")});
    CREATE VIEW ${view} AS SELECT ${shown.join(", ")} FROM ${qualified(table)}`);
  const notices: string[] = [];
  if (files.length === 0) return { relation: view, notices };

  const load = async (): Promise<void> => {
    const names = staged.map(({ name }) => name);
    await db.load(table, names, readFiles(staging, request, notices));
    const misfits = anyOf(columns.map((column, index) => misfit(column, `c${index}`)));
    const { rowCount } = await db.query(`SELECT 1 FROM ${qualified(table)} WHERE ${misfits} LIMIT 1`);
    if (rowCount > 0) throw wouldCut("its type");
  };
  try {
    await db.savepoint(load);
  } catch (error) {
    if (!(error instanceof BadCell || isDataError(error))) throw error;
    // Only a load that has failed pays for finding out where.
    request.progress("Finding the bad cells");
    const problems = await findBadCells(db, files, columns, utc);
    if (problems.length > 0) throw new Refusal(problems);
    if (!(error instanceof BadCell)) throw error;
    const cause = "A cell did not fit its column, and its file has changed since.";
    throw new Refusal({ code: "bad_cell", cause, fix: "Try again." });
  }
  const keys = columns.flatMap(({ name }, index) => (isKey(name, request) ? [`c${index}`] : []));
  await db.script(`ANALYZE ${qualified(table)} (${[...keys, ...(fileColumn ? ["file"] : [])].join(", ")})`);
  return { relation: view, notices };
}

function isKey(column: string, { keyColumns = [], atColumn }: SourceRequest): boolean {
  return [...keyColumns, atColumn].some((name) => name?.trim().toLowerCase() === column.toLowerCase());
}

async function* readFiles(
  { files, columns, fileColumn, utc }: Staging,
  request: SourceRequest,
  notices: string[],
): AsyncGenerator<Cell[][]> {
  for (const [index, file] of files.entries()) {
    request.progress(`Reading ${basename(file.path)}`);
    const { mtimeMs, size } = statSync(file.path);
    const doubts = new Doubts(file.path, columns);
    for await (const batch of readCells(file, columns, utc)) {
      doubts.watch(batch);
      if (fileColumn) for (const row of batch.rows) row.push(String(index));
      yield batch.rows;
    }
    notices.push(...doubts.notices());
    // Half an export would count the other half's keys as gone.
    const after = statSync(file.path);
    if (after.mtimeMs !== mtimeMs || after.size !== size) {
      const cause = `${file.path} changed while it was read.`;
      throw new Refusal({ code: "file_changed", cause, fix: "Try again when it is complete.", retryable: true });
    }
  }
}
