import type { HistoryOptions } from "../definition/definition.ts";
import {
  badKey,
  type FoundKeys,
  keyFromWords,
  openHistory,
  readHistory,
  readTimeline,
  searchKeys,
  type Timeline,
} from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { displayKey } from "../text/cell.ts";
import { namesOf } from "../warehouse/catalog/column-name.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";

/** One key's versions. A key that the table never had is refused. */
export function timeline(context: Context, options: HistoryOptions, key: readonly Cell[]): Promise<Timeline> {
  // Without an index on the key this reads the whole table, which may outlast the browse lane's timeout.
  return readHistory(context, "read", options, async (db, history) => {
    const found = await readTimeline(db, history, key).catch((error: unknown) => {
      const isBadValue = error instanceof SqlError && error.inStatement && error.sqlState.startsWith("22");
      throw isBadValue ? badKey(history.keyColumns, `That cannot be a key: ${error.serverMessage}.`) : error;
    });
    if (found.versions.length > 0) return found;
    throw new Refusal({
      code: "unknown_key",
      cause: `${found.target} has never had the key ${displayKey(found.keyColumns, key)}.`,
      fix: "To find a key by any value that it ever had, use --find TEXT.",
    });
  });
}

async function keyColumnsOf(context: Context, options: HistoryOptions): Promise<readonly Column[]> {
  return (await context.warehouse.use("browse", context.signal, (db) => openHistory(db, options))).keyColumns;
}

export async function historyKey(context: Context, options: HistoryOptions): Promise<string[]> {
  return namesOf(await keyColumnsOf(context, options));
}

/** A key as typed: its values in key order, or `column=value`. */
export async function parseKey(context: Context, options: HistoryOptions, words: readonly string[]): Promise<Cell[]> {
  return keyFromWords(await keyColumnsOf(context, options), words);
}

/** Keys by any value that they ever had. */
export async function findKeys(context: Context, options: HistoryOptions, text: string): Promise<FoundKeys> {
  if (text === "") {
    throw new Refusal({ code: "bad_option", cause: "There is no text to find.", fix: "Give a value, or part of one." });
  }
  context.progress("Searching every version");
  return readHistory(context, "read", options, (db, history) => searchKeys(db, history, text));
}
