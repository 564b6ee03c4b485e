import Papa from "papaparse";
import type { ReadingOptions } from "../../definition/definition.ts";
import { unguarded } from "../../format/csv.ts";
import { type Refusal, refuseAt } from "../../refusal.ts";
import { emptyText } from "../cells/value.ts";
import {
  type DataFile,
  maxRowCharacters,
  type Records,
  rowTooLarge,
  type Shortcut,
  type Wanted,
} from "../files/data-file.ts";
import { countOf, readText } from "../files/file-text.ts";
import { placeIn } from "../files/header.ts";
import { type Input, unpacked } from "../files/input.ts";
import { quotingFix } from "../files/ragged-rows.ts";
import { type CsvHeader, findHeader, searchedCharacters } from "./header.ts";
import { unpad } from "./padding.ts";

/** Stands for `""` while a row is parsed. No file's text can hold it. */
const emptyMark = "\0";

export async function openCsv(input: Input, { keyColumns, options }: Wanted): Promise<DataFile> {
  let start = "";
  for await (const text of readText(unpacked(input), input.path, options.encoding)) {
    start += text;
    if (start.length >= searchedCharacters) break;
  }
  if (!options.format && /^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/.test(start)) {
    const fix = "End its name in .json or .jsonl, or set format: json or format: jsonl.";
    throw refuseAt(input.path, { code: "unsupported_format", cause: "This is not CSV, but JSON.", fix });
  }
  const found = findHeader(start, keyColumns, options.rename, input.path);
  const header = options.formulaGuard === "strip" ? { ...found, names: found.names.map(unguarded) } : found;
  const likeExport = isLikeExport(header, start);
  const tellsEmpty = options.quotedEmpty ? options.quotedEmpty === "text" : likeExport;
  return {
    input,
    header,
    csv: { ...header, likeExport },
    place: (line) => placeIn(input.path, line),
    records: (shortcut) => readRecords(input, header, options, tellsEmpty, shortcut),
  };
}

/** yore writes commas and bare line feeds, starts with the header, and quotes no plain word. */
function isLikeExport({ separator = ",", line, end, padded }: CsvHeader, start: string): boolean {
  const needlessQuotes = /(^|[,\n])"\w+"[,\n]/.test(start.slice(0, 10_000));
  return separator === "," && line === 1 && !padded && /[^\r]\n$/.test(start.slice(0, end)) && !needlessQuotes;
}

export function separatorOf(header: CsvHeader, { decimal }: ReadingOptions): string {
  return header.separator ?? (decimal === "," ? ";" : ",");
}

async function* readRecords(
  input: Input,
  header: CsvHeader,
  options: ReadingOptions,
  tellsEmpty: boolean,
  shortcut?: Shortcut,
): AsyncGenerator<Records> {
  const { newline } = header;
  const separator = separatorOf(header, options);
  const parser = new Papa.Parser({ delimiter: separator, newline });
  // The parser does not say which cells were quoted, so this walks over the quoted ones before it does.
  const quoted = new RegExp(
    `(?<=^|[${separator}\r\n])(?:""(?=[${separator}\r\n])|("[^"]*(?:""[^"]*)*"?))|\r(?=\n)`,
    "g",
  );
  const mark = (found: string, cell?: string): string => cell ?? (found === '""' && tellsEmpty ? emptyMark : "");
  let line = header.line + 1 + countOf(newline, header.cells.join(""));
  let pending = "";
  const broken = (cause: string): Refusal =>
    refuseAt(`${input.path}:${line}`, { code: "bad_row", cause, fix: quotingFix });

  for await (const text of textAfterHeader(input, header, options)) {
    pending = header.padded ? unpad(pending + text, separator) : pending + text;
    const taken = shortcut?.(pending, line) ?? 0;
    line += countOf(newline, pending.slice(0, taken));
    pending = pending.slice(taken);
    // Whole lines only, so that a quote at the end of a piece is never judged without what follows it.
    const end = pending.lastIndexOf(newline) + 1;
    const walked = (tellsEmpty && pending.includes('""')) || (newline === "\n" && pending.includes('\r"'));
    const whole = walked ? pending.slice(0, end).replace(quoted, mark) : pending.slice(0, end);
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(whole, 0, true);
    const rowsSpanLines = countOf(newline, whole) !== data.length;
    const hasMarks = whole.includes(emptyMark);
    const records: Records = { rows: [], lines: [] };
    for (const row of data.slice(0, errors[0]?.row)) {
      const last = row.length - 1;
      if (!walked && newline === "\n" && row[last]?.endsWith("\r")) row[last] = row[last].slice(0, -1);
      records.rows.push(hasMarks ? row.map((cell) => (cell === emptyMark ? emptyText : cell)) : row);
      records.lines.push(line);
      line += rowsSpanLines ? 1 + countOf(newline, row.join("")) : 1;
    }
    yield records;
    if (errors.length > 0) throw broken("A quoted cell of this row goes on after its closing quote, or lacks one.");
    pending = whole.slice(meta.cursor).replaceAll(emptyMark, '""') + pending.slice(end);
    if (pending.length > maxRowCharacters)
      throw rowTooLarge(`${input.path}:${line}`, quotingFix, "; a quote may be left open");
  }
  if (pending) throw broken("A quote opens in this row and never closes.");
}

async function* textAfterHeader(input: Input, header: CsvHeader, { encoding }: ReadingOptions): AsyncGenerator<string> {
  let skip = header.end;
  for await (const text of readText(unpacked(input), input.path, encoding)) {
    yield text.slice(skip);
    skip = Math.max(0, skip - text.length);
  }
  yield header.newline;
}
