import type { HistoryOptions } from "../definition/definition.ts";
import { findTarget, nextInLine, type Plan, type Receipt, stageUndo, type UndoRequest } from "../history/index.ts";
import { type ApplyOptions, refuseInTransaction } from "./apply.ts";
import type { Context } from "./context.ts";
import { type Mend, mendUnattended, planMend } from "./mend.ts";
import { followRename } from "./rename.ts";

export type UndoOptions = Pick<UndoRequest, "run" | "note">;

function undoing(history: HistoryOptions, request: UndoRequest): Mend {
  return {
    target: history.target,
    action: "undo",
    stager: (stage, staging) => stageUndo(stage, history, staging, request),
    afterwards: (context, summary) => followRename(context, history, summary),
  };
}

/** The undoing of the run that is next in line now. Written unattended, it refuses if another has landed meanwhile. */
export async function undoOfLatest(context: Context, history: HistoryOptions, options: UndoOptions): Promise<Mend> {
  refuseInTransaction(context);
  const next = await context.warehouse.use("plan", context.signal, async (db) =>
    nextInLine(db, await findTarget(db, history)),
  );
  return undoing(history, { ...options, seen: next?.run ?? 0 });
}

/** The undoing of the latest run that wrote anything, as a plan for `applyPlan`. The caller disposes of it. */
export function planUndo(context: Context, history: HistoryOptions, options: UndoOptions = {}): Promise<Plan> {
  return planMend(context, undoing(history, options));
}

export async function undoUnattended(
  context: Context,
  history: HistoryOptions,
  options: ApplyOptions & UndoOptions = {},
): Promise<Receipt> {
  return mendUnattended(context, await undoOfLatest(context, history, options), options);
}
