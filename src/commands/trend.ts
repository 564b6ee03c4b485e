import type { HistoryOptions } from "../definition/definition.ts";
import { readHistory, readTrend, type Trend, type TrendQuery } from "../history/index.ts";
import type { Context } from "./context.ts";

export function trend(context: Context, options: HistoryOptions, query: TrendQuery = {}): Promise<Trend> {
  context.progress("Counting the versions");
  return readHistory(context, "read", { ...options, keyless: true }, (db, history) => readTrend(db, history, query));
}
