import Papa from "papaparse";
import type { ReadingOptions } from "../../definition/definition.ts";
import type { ErrorCode } from "../../error-codes.ts";
import { refuseAt } from "../../refusal.ts";
import { counted, formatCount } from "../../text/count.ts";
import { countOf, readText } from "./file-text.ts";
import { findHeader, type Header, searchedCharacters } from "./header.ts";
import { unpad } from "./padding.ts";

const maxRecordCharacters = 10_000_000;
const quotingFix = 'Put double quotes round a cell that holds a separator, a line break or a quote, and write " as "".';

export interface CsvFile {
  readonly path: string;
  readonly options: ReadingOptions;
  readonly header: Header;
  /** The line of the first row after the header. */
  readonly firstLine: number;
}

/** Rows as written, each with the line that it starts on. */
export interface Records {
  readonly rows: readonly string[][];
  readonly lines: readonly number[];
}

export async function openCsv(path: string, keyColumns: readonly string[], options: ReadingOptions): Promise<CsvFile> {
  let start = "";
  for await (const text of readText(path, options.encoding)) {
    start += text;
    if (start.length >= searchedCharacters) break;
  }
  const header = findHeader(start, keyColumns, options.rename, path);
  return { path, options, header, firstLine: header.line + 1 + countOf(header.newline, header.cells.join("")) };
}

/** The rows after the header, in batches, less the empty ones. Each has a cell for every named header. */
export async function* readRecords(file: CsvFile): AsyncGenerator<Records> {
  const { newline, separator = file.options.decimal === "," ? ";" : "," } = file.header;
  const parser = new Papa.Parser({ delimiter: separator, newline });
  const isData = rowCheck(file);
  let line = file.firstLine;
  let pending = "";
  const broken = (cause: string, code: ErrorCode = "bad_row"): Error =>
    refuseAt(`${file.path}:${line}`, { code, cause, fix: quotingFix });

  for await (const text of textAfterHeader(file)) {
    pending = file.header.padded ? unpad(pending + text, separator) : pending + text;
    // Whole lines only, so that a quote at the end of a piece is never judged without what follows it.
    const whole = pending.slice(0, pending.lastIndexOf(newline) + 1);
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(whole, 0, true);
    const rowsSpanLines = countOf(newline, whole) !== data.length;
    const rows: string[][] = [];
    const lines: number[] = [];
    for (const row of data.slice(0, errors[0]?.row)) {
      const last = row.length - 1;
      if (newline === "\n" && row[last]?.endsWith("\r")) row[last] = row[last].slice(0, -1);
      if (isData(row, line)) {
        rows.push(row);
        lines.push(line);
      }
      line += rowsSpanLines ? 1 + countOf(newline, row.join("")) : 1;
    }
    if (errors.length > 0) throw broken("A quoted cell of this row goes on after its closing quote, or lacks one.");
    pending = pending.slice(meta.cursor);
    if (pending.length > maxRecordCharacters) {
      const cause = `This row is over ${formatCount(maxRecordCharacters)} characters long; a quote may be left open.`;
      throw broken(cause, "row_too_large");
    }
    if (rows.length > 0) yield { rows, lines };
  }
  if (pending) throw broken("A quote opens in this row and never closes.");
}

async function* textAfterHeader({ path, options, header }: CsvFile): AsyncGenerator<string> {
  let skip = header.end;
  for await (const text of readText(path, options.encoding)) {
    yield text.slice(skip);
    skip = Math.max(0, skip - text.length);
  }
  yield header.newline;
}

/** Tells data from an empty row, and refuses a row that does not fit the header. */
function rowCheck({ path, header }: CsvFile): (row: readonly string[], line: number) => boolean {
  const { cells, names } = header;
  const namedWidth = names.findLastIndex(Boolean) + 1;
  const unnamed = names.flatMap((name, index) => (name ? [] : [index]));
  return (row, line) => {
    if (row.every((cell) => cell.trim() === "")) return false;
    const refuse = (cause: string, fix: string): Error => refuseAt(`${path}:${line}`, { code: "bad_row", cause, fix });
    // An extra cell is refused even when empty: an unquoted separator may have pushed the others along.
    if (row.length < namedWidth || row.length > names.length) {
      const cause = `This row has ${counted(row.length, "cell")}, but the header on line ${header.line} has ${names.length}.`;
      throw refuse(cause, row.length > names.length ? quotingFix : "Complete the row, or remove it if it is no data.");
    }
    const stray = unnamed.find((index) => row[index]?.trim());
    if (stray !== undefined) {
      const fix = 'Name it in the file, or under rename ("": its_name); exclude_columns can then leave it out.';
      throw refuse(`Column ${stray + 1} has a value here, but no name in the header.`, fix);
    }
    if (namedWidth > 1 && row.every((cell, index) => cell.trim() === cells[index])) {
      throw refuse("This row repeats the header.", "Remove it, or give the exports as separate files.");
    }
    return true;
  };
}
