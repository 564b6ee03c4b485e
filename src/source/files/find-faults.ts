import type { Problem } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { BadCell, orFault } from "../cells/bad-cell.ts";
import { rejected } from "../cells/fit.ts";
import { textOf } from "../cells/value.ts";
import { isFileFault, type Records } from "./data-file.ts";
import type { PlacedFile } from "./file-columns.ts";
import { Sieve } from "./sift.ts";

/** A fault that runs through a whole column or file must not bury those of the others. */
const mostPerColumn = 3;
const mostCells = 30;
const mostRowsPerFile = 10;

interface Found {
  readonly line: number;
  readonly problem: Problem;
}

/** Reads the files again for their bad rows and the first bad cells of every column, in order of file and line. */
export async function findFaults(
  db: Connection,
  files: readonly PlacedFile[],
  columns: readonly Column[],
): Promise<Problem[]> {
  const problems: Problem[] = [];
  const room = columns.map(() => mostPerColumn);
  let cellsLeft = mostCells;
  for (const file of files) {
    const found: Found[] = [];
    const last: Problem[] = [];
    let badRows = 0;
    const sieve = new Sieve(file, file.style, ({ kind, skipped, line, cause, fix }) => {
      if (skipped || badRows++ >= mostRowsPerFile) return;
      const code = kind === "ragged" ? "bad_row" : "doubtful_row";
      found.push({ line, problem: { code, cause: `${file.place(line)}: ${cause}`, fix } });
    });
    try {
      for await (const batch of file.records()) {
        const records = sieve.sift(batch);
        for (const [index, column] of columns.entries()) {
          const wanted = Math.min(room[index] ?? 0, cellsLeft);
          const cells = wanted > 0 ? await badCells(db, file, column, index, records, wanted) : [];
          room[index] = wanted - cells.length;
          cellsLeft -= cells.length;
          found.push(...cells);
        }
      }
      sieve.end();
    } catch (error) {
      // Past an open quote or bytes that are no text, nothing more can be told of this file.
      if (!isFileFault(error)) throw error;
      last.push(...error.problems);
    }
    if (badRows > mostRowsPerFile) {
      const cause = `${file.input.path} has ${counted(badRows - mostRowsPerFile, "more bad row")}.`;
      last.unshift({ code: "bad_row", cause, fix: "" });
    }
    problems.push(...found.sort((a, b) => a.line - b.line).map(({ problem }) => problem), ...last);
  }
  return problems;
}

/** yore judges how a value is written, and the server whether its type takes it. */
async function badCells(
  db: Connection,
  file: PlacedFile,
  column: Column,
  index: number,
  { rows, lines }: Records,
  wanted: number,
): Promise<Found[]> {
  const place = file.places[index] ?? -1;
  const unreadable: { row: number; fault: BadCell }[] = [];
  const readable: { row: number; value: Cell }[] = [];
  for (const [row, cells] of rows.entries()) {
    if (unreadable.length === wanted) break;
    const value = orFault(() => file.readers[index]?.(cells[place]) ?? null);
    if (value instanceof BadCell) unreadable.push({ row, fault: value });
    else readable.push({ row, value });
  }
  const faults = [...unreadable, ...(await rejected(db, column, readable, wanted))].sort((a, b) => a.row - b.row);
  return faults.slice(0, wanted).map(({ row, fault }, count) => {
    const line = lines[row] ?? 0;
    const cause = `${file.place(line)}: ${quoted(textOf(rows[row]?.[place]))} in column ${column.name} ${fault.message}.`;
    const fix = count + 1 < wanted ? fault.fix : `${fault.fix} The rest of this column was not checked.`;
    return { line, problem: { code: fault.code, cause, fix } };
  });
}

function quoted(text: string): string {
  return text ? JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text) : "The empty cell";
}
