import type { HistoryOptions } from "../definition/definition.ts";
import {
  type Changes,
  type ChangesQuery,
  type Diff,
  diffRun,
  diffTimes,
  type Run,
  readChanges,
  readHistory,
  uncountedChanges,
} from "../history/index.ts";
import type { Context } from "./context.ts";

/** How the table at `t2` differs from the table at `t1`. The caller disposes the result. */
export function diff(context: Context, options: HistoryOptions, t1: string, t2: string): Promise<Diff> {
  context.progress("Comparing the two times");
  return readHistory(context, "read", options, (db, history) => diffTimes(db, history, t1, t2));
}

/** The changes of one run. The caller disposes the result. */
export function runChanges(context: Context, options: HistoryOptions, run: Run): Promise<Diff> {
  context.progress(`Reading the changes of run ${run.run}`);
  return readHistory(context, "read", options, (db, history) => diffRun(db, history, run));
}

/** Every change in a period, with its counts. The caller disposes the result. */
export function changes(context: Context, options: HistoryOptions, query: ChangesQuery): Promise<Changes> {
  context.progress("Finding the changes");
  return readHistory(context, "read", options, (db, history) => readChanges(db, history, query));
}

/** The same changes, only to be exported. */
export function changesToExport(
  context: Context,
  options: HistoryOptions,
  query: ChangesQuery,
): Promise<Pick<Changes, "changes" | "timeZone">> {
  context.progress("Finding the changes");
  return readHistory(context, "read", options, async (db, history) => ({
    changes: await uncountedChanges(db, history, query),
    timeZone: history.timeZone,
  }));
}
