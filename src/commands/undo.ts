import type { HistoryOptions } from "../definition/definition.ts";
import { openPlan, type Plan, type Receipt, stageUndo } from "../history/index.ts";
import { type ApplyOptions, runUnattended } from "./apply.ts";
import type { Context } from "./context.ts";
import { recorded } from "./record-outcome.ts";

/** The undoing of the latest run that wrote anything, as a plan for `applyPlan`. The caller disposes of it. */
export function planUndo(context: Context, history: HistoryOptions, note?: string): Promise<Plan> {
  return recorded(context, { action: "plan", target: history.target, definition: "" }, () =>
    openPlan(context, (stage, staging) => stageUndo(stage, history, staging, note)),
  );
}

export function undoUnattended(
  context: Context,
  history: HistoryOptions,
  options: ApplyOptions & { readonly note?: string } = {},
): Promise<Receipt> {
  const attempt = { action: "undo", target: history.target, definition: "" } as const;
  return runUnattended(context, attempt, (stage, staging) => stageUndo(stage, history, staging, options.note), options);
}
