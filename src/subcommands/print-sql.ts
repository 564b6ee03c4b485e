import { highlightSql } from "../format/highlight.ts";
import type { Output } from "../format/output.ts";

/** Exact in a file or pipe; on a terminal, coloured and with its controls shown as symbols. */
export async function printSql(output: Output, sql: string): Promise<void> {
  await output.write(`${(output.terminal ? highlightSql(sql, output.style) : sql).trimEnd()}\n`);
}
