import { type Problem, Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { BadCell } from "./bad-cell.ts";
import { type ColumnReader, columnReaders, type PlacedFile } from "./cells.ts";
import { type Records, readRecords } from "./csv-file.ts";
import { faultAmong } from "./fit.ts";

/** A fault that runs through a whole column must not bury those of the others. */
const mostPerColumn = 3;
const mostInAll = 30;

interface Found {
  readonly row: number;
  readonly fault: BadCell;
}

/** Reads the files again for the first bad cells of every column, in order of file and line. A bad row ends the search. */
export async function findBadCells(
  db: Connection,
  files: readonly PlacedFile[],
  columns: readonly Column[],
  utc: boolean,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const room = columns.map(() => mostPerColumn);
  try {
    for (const file of files) {
      const readers = columnReaders(file, columns, utc);
      for await (const records of readRecords(file)) {
        const inBatch: { row: number; problem: Problem }[] = [];
        for (const [index, column] of columns.entries()) {
          const wanted = room[index] ?? 0;
          const found = await firstFaults(db, column, readers[index] as ColumnReader, records, wanted);
          room[index] = wanted - found.length;
          for (const [count, { row, fault }] of found.entries()) {
            const text = records.rows[row]?.[file.places[index] ?? -1] ?? "";
            const cause = `${file.path}:${records.lines[row]}: ${quoted(text)} in column ${column.name} ${fault.message}.`;
            const fix = count + 1 < wanted ? fault.fix : `${fault.fix} The rest of this column was not checked.`;
            inBatch.push({ row, problem: { code: fault.code, cause, fix } });
          }
        }
        problems.push(...inBatch.sort((a, b) => a.row - b.row).map(({ problem }) => problem));
        if (problems.length >= mostInAll) return problems.slice(0, mostInAll);
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal && error.has("bad_row"))) throw error;
    problems.push(...error.problems);
  }
  return problems;
}

function quoted(text: string): string {
  return text ? JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text) : "The empty cell";
}

/** yore judges how a value is written, and the server whether its type takes it. */
async function firstFaults(
  db: Connection,
  column: Column,
  read: ColumnReader,
  { rows }: Records,
  wanted: number,
): Promise<Found[]> {
  const unreadable: Found[] = [];
  const readable: { row: number; value: Cell }[] = [];
  for (const [row, cells] of rows.entries()) {
    if (unreadable.length === wanted) break;
    try {
      readable.push({ row, value: read(cells) });
    } catch (fault) {
      if (!(fault instanceof BadCell)) throw fault;
      unreadable.push({ row, fault });
    }
  }
  const rejected: Found[] = [];
  // The server does not say which value is at fault, so they are halved until one is left.
  async function search(part: typeof readable): Promise<void> {
    const [first] = part;
    if (!first || rejected.length === wanted) return;
    const fault = await faultAmong(
      db,
      column,
      part.map(({ value }) => value),
    );
    if (!fault) return;
    if (part.length === 1) return void rejected.push({ row: first.row, fault });
    await search(part.slice(0, part.length >> 1));
    await search(part.slice(part.length >> 1));
  }
  await search(readable);
  return [...unreadable, ...rejected].sort((a, b) => a.row - b.row).slice(0, wanted);
}
