import { statSync } from "node:fs";
import { basename } from "node:path";
import { Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, ident, qualified } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import type { SourceRequest } from "../source.ts";
import { type PlacedFile, readCells } from "./cells.ts";
import { isDataError, misfit, refuseMisfit, stagedType } from "./fit.ts";

export interface Staging {
  readonly files: readonly PlacedFile[];
  readonly columns: readonly Column[];
  /** The name under which each row gives its file's index. */
  readonly fileColumn: string | undefined;
  /** Times without a zone are in UTC. */
  readonly utc: boolean;
}

/** Streams the files into a temporary table, and returns a view of it in the columns' exact types. */
export async function stageFiles(db: Connection, staging: Staging, request: SourceRequest): Promise<string> {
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
  if (files.length === 0) return view;

  const load = async (): Promise<void> => {
    const names = staged.map(({ name }) => name);
    await db.load(table, names, readFiles(staging, request));
    const misfits = anyOf(columns.map((column, index) => misfit(column, `c${index}`)));
    const { rowCount } = await db.query(`SELECT 1 FROM ${qualified(table)} WHERE ${misfits} LIMIT 1`);
    if (rowCount > 0) throw new Misfit();
  };
  try {
    await db.savepoint(load);
  } catch (error) {
    if (!(error instanceof Misfit || isDataError(error))) throw error;
    // The server does not say which line is at fault. Only a load that has failed pays for finding out.
    request.progress("Finding the bad cell");
    for (const file of files) {
      for await (const batch of readCells(file, columns, utc)) await refuseMisfit(db, batch, columns);
    }
    throw error;
  }
  const keys = columns.flatMap(({ name }, index) => (isKey(name, request) ? [`c${index}`] : []));
  await db.script(`ANALYZE ${qualified(table)} (${[...keys, ...(fileColumn ? ["file"] : [])].join(", ")})`);
  return view;
}

class Misfit extends Refusal {
  constructor() {
    super({
      code: "bad_cell",
      cause: "A cell did not fit its column, and its file has changed since.",
      fix: "Try again.",
    });
  }
}

function isKey(column: string, { keyColumns = [], atColumn }: SourceRequest): boolean {
  return [...keyColumns, atColumn].some((name) => name?.trim().toLowerCase() === column.toLowerCase());
}

async function* readFiles(
  { files, columns, fileColumn, utc }: Staging,
  request: SourceRequest,
): AsyncGenerator<Cell[][]> {
  for (const [index, file] of files.entries()) {
    request.progress(`Reading ${basename(file.path)}`);
    const { mtimeMs, size } = statSync(file.path);
    for await (const { rows } of readCells(file, columns, utc)) {
      if (fileColumn) for (const row of rows) row.push(String(index));
      yield rows;
    }
    // Half an export would count the other half's keys as gone.
    const after = statSync(file.path);
    if (after.mtimeMs !== mtimeMs || after.size !== size) {
      const cause = `${file.path} changed while it was read.`;
      throw new Refusal({ code: "file_changed", cause, fix: "Try again when it is complete.", retryable: true });
    }
  }
}
