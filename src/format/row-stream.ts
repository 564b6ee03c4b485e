import type { Access, Cell, Field, Rows } from "../warehouse/warehouse.ts";
import { csvHeader, csvLines } from "./csv.ts";
import { jsonLines } from "./json-lines.ts";

/** Rows that are already in memory. */
export interface RowList {
  readonly fields: readonly Field[];
  readonly rows: readonly (readonly Cell[])[];
}

/** `raw` is CSV with exact values, which a spreadsheet may take for formulas. */
export type DataFormat = "csv" | "raw" | "json";

export async function eachBatch(
  access: Access,
  source: Rows | RowList,
  each: (rows: RowList["rows"]) => void | Promise<void>,
): Promise<void> {
  await ("rows" in source ? each(source.rows) : source.stream(access, each));
}

/** Writes rows a batch at a time, waiting for each write, and returns how many there were. */
export async function writeData(
  access: Access,
  source: Rows | RowList,
  format: DataFormat,
  write: (text: string) => void | Promise<void>,
): Promise<number> {
  const { fields } = source;
  let count = 0;
  if (format !== "json") await write(csvHeader(fields, format === "raw"));
  await eachBatch(access, source, (rows) => {
    count += rows.length;
    return write(format === "json" ? jsonLines(fields, rows) : csvLines(fields, rows, format === "raw"));
  });
  return count;
}
