/** Files of every format as one thing: names, and batches of rows. */
import type { ReadingOptions } from "../../definition/definition.ts";
import { Refusal, refuseAt } from "../../refusal.ts";
import { formatCount } from "../../text/count.ts";
import type { FileCell } from "../cells/value.ts";
import type { CsvHeader } from "../csv/header.ts";
import type { Header } from "./header.ts";
import type { Input } from "./input.ts";

export const maxRowCharacters = 10_000_000;

/** Rows as they stand in the file, each with the line that it starts on, or with its number. */
export interface Records {
  readonly rows: FileCell[][];
  readonly lines: number[];
}

/** Is offered text that starts with a row, and gives the length of the whole rows that it has dealt with itself. */
export type Shortcut = (text: string, line: number) => number;

export interface DataFile {
  readonly input: Input;
  readonly header: Header;
  /** What the format says of each column, with undefined for one that holds no value. CSV and sheets say nothing. */
  readonly types?: readonly (string | undefined)[];
  /** A column that the file never names is NULL, as it is in a row that does not name it. */
  readonly sparse?: boolean;
  readonly csv?: CsvHeader & { readonly likeExport: boolean };
  /** For people: `/exports/a.csv:12`. */
  place(line: number): string;
  /** The rows after the header. */
  records(shortcut?: Shortcut): AsyncGenerator<Records>;
}

export interface Wanted {
  readonly options: ReadingOptions;
  readonly keyColumns: readonly string[];
  /** The columns of a file that has no rows to tell them. */
  readonly columns: readonly string[];
}

export function rowTooLarge(place: string, fix: string, hint: string = ""): Refusal {
  const cause = `This row is over ${formatCount(maxRowCharacters)} characters long${hint}.`;
  return refuseAt(place, { code: "row_too_large", cause, fix });
}

/** For the parts of a file that must be held in memory. */
export function refuseOverLimit(path: string, part: string, bytes: number, megabytes: number, fix: string): void {
  if (bytes <= megabytes * 1_000_000) return;
  const cause = `${path}: Unpacked, ${part} is over the limit of ${formatCount(megabytes)} MB.`;
  throw new Refusal({ code: "file_too_large", cause, fix });
}

/** A refusal of what a file holds, as opposed to a cancel or a failure on the way. */
export function isFileFault(error: unknown): error is Refusal {
  return error instanceof Refusal && error.status === "refused" && !error.has("cancelled");
}
