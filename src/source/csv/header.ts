import Papa from "papaparse";
import { chooseHeader, type Header, headerOf, type Rename, searchedLines, width } from "../files/header.ts";
import { isPadded } from "./padding.ts";

const separators = [",", ";", "\t", "|"];
/** The header is looked for within this much text. */
export const searchedCharacters = 1_000_000;
/** How far past a line a quoted cell is followed while looking. */
const rowReach = 10_000;

export interface CsvHeader extends Header {
  /** Undefined where the header has one cell, which does not tell it. */
  readonly separator: string | undefined;
  /** A space follows each separator. */
  readonly padded: boolean;
  /** A CR before a LF is taken off each row, so that a file may mix the two endings. */
  readonly newline: "\n" | "\r";
  /** Where in the text the rows start. */
  readonly end: number;
}

export function findHeader(text: string, keyColumns: readonly string[], rename: Rename, path: string): CsvHeader {
  return chooseHeader(possibleRows(text, rename), keyColumns, path);
}

/** Each line as the start of a row, under each separator, so that a stray quote in a title hides nothing. */
function* possibleRows(text: string, rename: Rename): Generator<CsvHeader> {
  const lines = /[^\r\n]*(?:\r?\n|\r|$)/y;
  for (let line = 1; line <= searchedLines && lines.lastIndex < text.length; line++) {
    const start = lines.lastIndex;
    const first = lines.exec(text)?.[0] ?? "";
    const newline = first.endsWith("\r") ? "\r" : "\n";
    // Only a quoted cell can carry a row past its line.
    const rest = first.includes('"') ? text.slice(start, start + first.length + rowReach) : first;
    const rows = separators.flatMap((mark): CsvHeader[] => {
      const row = firstRow(rest, mark, newline);
      if (!row) return [];
      const end = start + row.length;
      const separator = row.cells.length > 1 ? mark : undefined;
      const padded = row.cells.length > 1 && isPadded(mark, row.cells, text.slice(end, end + rowReach));
      return [{ ...headerOf(row.cells, line, rename), separator, padded, newline, end }];
    });
    yield* rows.sort((a, b) => width(b) - width(a));
  }
}

function firstRow(
  text: string,
  delimiter: string,
  newline: CsvHeader["newline"],
): { cells: string[]; length: number } | undefined {
  const parser = new Papa.Parser({ delimiter, newline, preview: 1, fastMode: false });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text + newline, 0, true);
  return data[0] && errors.length === 0 ? { cells: data[0], length: meta.cursor } : undefined;
}
