import type { HistoryOptions } from "../definition/definition.ts";
import { type CheckReport, checkHistory } from "../history/read/check.ts";
import { readHistory } from "../history/read/read-history.ts";
import type { Context } from "./context.ts";

/** Whether a history's periods, flags and reasons are sound. It changes nothing. */
export function check(context: Context, options: HistoryOptions): Promise<CheckReport> {
  context.progress("Checking every version");
  return readHistory(context, "read", options, checkHistory);
}
