import Papa from "papaparse";
import type { Cell, Field } from "../warehouse/warehouse.ts";

const startsFormula = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const isNumber = /^-(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/** A leading apostrophe makes a spreadsheet take the cell as text. */
function guarded(cell: Cell): Cell {
  return cell !== null && startsFormula.test(cell) && !isNumber.test(cell) ? `'${cell}` : cell;
}

/** As in PostgreSQL's COPY, NULL is an empty cell and '' a quoted one. Some spreadsheets split at ; and tab too. */
function needsQuotes(text: string): boolean {
  return /^$|[;\t]/.test(text);
}

function records(rows: (readonly Cell[])[]): string {
  return rows.length === 0 ? "" : `${Papa.unparse(rows, { newline: "\n", quotes: needsQuotes })}\n`;
}

export function csvHeader(fields: readonly Field[], raw: boolean): string {
  return records([fields.map(({ name }) => (raw ? name : guarded(name)))]);
}

export function csvLines(fields: readonly Field[], rows: readonly (readonly Cell[])[], raw: boolean): string {
  return records(rows.map((row) => (raw ? row : row.map((cell, at) => (fields[at]?.numeric ? cell : guarded(cell))))));
}
