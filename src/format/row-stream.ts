import type { ChangeKind } from "../history/index.ts";
import type { Access, Cell, Field, Rows } from "../warehouse/warehouse.ts";
import { csvFromCopy, csvHeader, csvLines } from "./csv.ts";
import { jsonLines } from "./json-lines.ts";

export type Row = readonly Cell[];

/** Rows that are already in memory. */
export interface RowList {
  readonly fields: readonly Field[];
  readonly rows: readonly Row[];
}

/** What a spreadsheet can show of rows besides their values. */
export interface Looks {
  /** For yore's own times, which are in UTC. */
  readonly timeZone?: string;
  /** How a cell changed, if it did. */
  markOf?(row: Row, at: number): ChangeKind | undefined;
  /** Where a column holds values of several types. */
  typeOf?(row: Row, at: number): Field | undefined;
}

export type RowStream = Pick<Rows, "fields" | "stream" | "copy"> & Partial<Pick<Rows, "count">>;

export type RowSource = (RowStream | RowList) & Looks;

/** `raw` is CSV with exact values, which a spreadsheet may take for formulas. */
export type DataFormat = "csv" | "raw" | "json";

/** Waits for `each` before it reads on. */
export async function eachBatch(
  access: Access,
  source: RowSource,
  each: (rows: RowList["rows"]) => Promise<void>,
): Promise<void> {
  await ("rows" in source ? each(source.rows) : source.stream(access, each));
}

export function dataHeader(fields: readonly Field[], format: DataFormat): string {
  return format === "json" ? "" : csvHeader(fields, format === "raw");
}

export function dataLines({ fields, rows }: RowList, format: DataFormat): string {
  return format === "json" ? jsonLines(fields, rows) : csvLines(fields, rows, format === "raw");
}

/** Writes every row by the quickest way that the source has, and gives their count. */
export async function writeData(
  access: Access,
  source: RowSource,
  format: DataFormat,
  write: (data: string | Buffer) => Promise<void>,
): Promise<number> {
  const { fields } = source;
  // Held back, so that a query that fails at once prints nothing.
  let header = dataHeader(fields, format);
  async function afterHeader(data: string | Buffer): Promise<void> {
    if (header !== "") await write(header);
    header = "";
    if (data.length > 0) await write(data);
  }
  let count = 0;
  if (format !== "json" && "copy" in source && source.copy && fields.length > 0) {
    count = await source.copy(access, (bytes) => afterHeader(csvFromCopy(fields, bytes, format === "raw")));
  } else {
    await eachBatch(access, source, (rows) => {
      count += rows.length;
      return afterHeader(dataLines({ fields, rows }, format));
    });
  }
  await afterHeader("");
  return count;
}

/** Each call gives a file's next piece. There is always a first batch, even with no rows. */
export interface Writer {
  add(batch: RowList, isFirst: boolean): string | Buffer;
  end(): string | Buffer;
}
