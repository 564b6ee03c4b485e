import { refuseAt } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn } from "../../warehouse/catalog/column-name.ts";

/** A header is looked for among this many lines. */
export const searchedLines = 1_000;

export interface Header {
  /** As written, less outer spaces. */
  readonly cells: readonly string[];
  /** The same after `rename`. An empty one has no name. */
  readonly names: readonly string[];
  /** 0 where the names stand in no row. */
  readonly line: number;
}

export type Rename = Readonly<Record<string, string>>;

export function headerOf(written: readonly string[], line: number, rename: Rename): Header {
  const renames = Object.entries(rename).map(([name, column]) => ({ name: name.trim(), column }));
  const cells = written.map((cell) => cell.trim());
  return { cells, names: cells.map((cell) => matchColumn(renames, cell)?.column ?? cell), line };
}

/** The first row that names all key columns. One with a single cell counts only if no wider row does. */
export function chooseHeader<Row extends Header>(
  rows: Iterable<Row>,
  keyColumns: readonly string[],
  path: string,
): Row {
  let narrow: Row | undefined;
  let likeliest: Row | undefined;
  for (const row of rows) {
    if (width(row) > width(likeliest)) likeliest = row;
    if (width(row) === 0 || keyColumns.some((key) => placeOf(row, key) < 0)) continue;
    if (width(row) > 1) return row;
    narrow ??= row;
  }
  if (narrow) return narrow;
  if (!likeliest) {
    const fix = "Export it again. A source with no rows still needs its header.";
    throw refuseAt(path, { code: "no_header", cause: "This file is empty.", fix });
  }
  const nearest = likeliest;
  const names = nearest.names.filter(Boolean).map((name) => name.slice(0, 100));
  const lacking = keyColumns.find((key) => placeOf(nearest, key) < 0) ?? "";
  const cause = nearest.line
    ? `No row is a header that names the key (${keyColumns.join(", ")}); this one lacks ${lacking}.`
    : `No column is named ${lacking}, which the key needs.`;
  throw refuseAt(placeIn(path, nearest.line), {
    code: "no_header",
    cause,
    fix: `${suggestNearest(lacking, names)} Mend key_columns, or map the header to its column under rename.`,
  });
}

/** Where a header has a column, or -1. */
export function placeOf({ names }: Header, column: string): number {
  const exact = names.indexOf(column);
  return exact >= 0 ? exact : names.findIndex((name) => name.trim().toLowerCase() === column.trim().toLowerCase());
}

export function placeIn(path: string, line: number): string {
  return line ? `${path}:${line}` : path;
}

/** A spreadsheet pads a title with empty cells, which make it no wider. */
export function width(row: Header | undefined): number {
  return row?.cells.filter(Boolean).length ?? 0;
}
