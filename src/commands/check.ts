import type { HistoryOptions } from "../definition/definition.ts";
import { type CheckReport, checkHistory, readHistory } from "../history/index.ts";
import type { Context } from "./context.ts";

/** Whether a history's periods, flags and reasons are sound. It changes nothing. */
export function check(context: Context, options: HistoryOptions): Promise<CheckReport> {
  context.progress("Checking every version");
  return readHistory(context, "read", options, checkHistory);
}
