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

/** Waits for `each` before it reads on. */
export async function eachBatch(
  access: Access,
  source: Rows | RowList,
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
