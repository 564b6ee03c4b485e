import Papa from "papaparse";
import { refuseAt } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn } from "../../warehouse/catalog/column-name.ts";
import { isPadded } from "./padding.ts";

const separators = [",", ";", "\t", "|"];
/** The header is looked for among this many lines, within this much text. */
const searchedLines = 1_000;
export const searchedCharacters = 1_000_000;
/** How far past a line a quoted cell is followed while looking. */
const rowReach = 10_000;

export interface Header {
  /** As written, less outer spaces. */
  readonly cells: readonly string[];
  /** The same after `rename`. An empty one has no name. */
  readonly names: readonly string[];
  /** Undefined where the header has one cell, which does not tell it. */
  readonly separator: string | undefined;
  /** A space follows each separator. */
  readonly padded: boolean;
  /** A CR before a LF is taken off each row, so that a file may mix the two endings. */
  readonly newline: "\n" | "\r";
  readonly line: number;
  /** Where in the text the rows start. */
  readonly end: number;
}

export type Rename = Readonly<Record<string, string>>;

/** The first row that names all key columns. One with a single cell counts only if no wider row does. */
export function findHeader(text: string, keyColumns: readonly string[], rename: Rename, path: string): Header {
  const keys = keyColumns.map(fold);
  let narrow: Header | undefined;
  let likeliest: Header | undefined;
  for (const row of possibleRows(text, rename)) {
    if (width(row) > width(likeliest)) likeliest = row;
    const names = new Set(row.names.map(fold));
    if (width(row) === 0 || !keys.every((key) => names.has(key))) continue;
    if (width(row) > 1) return row;
    narrow ??= row;
  }
  if (narrow) return narrow;
  if (!likeliest) {
    const fix = "Export it again. A source with no rows still needs its header.";
    throw refuseAt(path, { code: "no_header", cause: "This file is empty.", fix });
  }
  const names = likeliest.names.filter(Boolean).map((name) => name.slice(0, 100));
  const lacking = keyColumns.find((key) => !names.map(fold).includes(fold(key))) ?? "";
  throw refuseAt(`${path}:${likeliest.line}`, {
    code: "no_header",
    cause: `No row is a header that names the key (${keyColumns.join(", ")}); this one lacks ${lacking}.`,
    fix: `${suggestNearest(lacking, names)} Mend key_columns, or map the header to its column under rename.`,
  });
}

/** Each line as the start of a row, under each separator, so that a stray quote in a title hides nothing. */
function* possibleRows(text: string, rename: Rename): Generator<Header> {
  const renames = Object.entries(rename).map(([name, column]) => ({ name: name.trim(), column }));
  const lines = /[^\r\n]*(?:\r?\n|\r|$)/y;
  for (let line = 1; line <= searchedLines && lines.lastIndex < text.length; line++) {
    const start = lines.lastIndex;
    const first = lines.exec(text)?.[0] ?? "";
    const newline = first.endsWith("\r") ? "\r" : "\n";
    // Only a quoted cell can carry a row past its line.
    const rest = first.includes('"') ? text.slice(start, start + first.length + rowReach) : first;
    const rows = separators.flatMap((mark): Header[] => {
      const row = firstRow(rest, mark, newline);
      if (!row) return [];
      const end = start + row.length;
      const cells = row.cells.map((cell) => cell.trim());
      const names = cells.map((cell) => matchColumn(renames, cell)?.column ?? cell);
      const separator = cells.length > 1 ? mark : undefined;
      const padded = cells.length > 1 && isPadded(mark, row.cells, text.slice(end, end + rowReach));
      return [{ cells, names, separator, padded, newline, line, end }];
    });
    yield* rows.sort((a, b) => width(b) - width(a));
  }
}

function firstRow(
  text: string,
  delimiter: string,
  newline: Header["newline"],
): { cells: string[]; length: number } | undefined {
  const parser = new Papa.Parser({ delimiter, newline, preview: 1, fastMode: false });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text + newline, 0, true);
  return data[0] && errors.length === 0 ? { cells: data[0], length: meta.cursor } : undefined;
}

/** A spreadsheet pads a title with empty cells, which make it no wider. */
function width(row: Header | undefined): number {
  return row?.cells.filter(Boolean).length ?? 0;
}

function fold(name: string): string {
  return name.trim().toLowerCase();
}
