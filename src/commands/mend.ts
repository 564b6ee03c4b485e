import { openPlan, type Plan, type Receipt, type Stager } from "../history/index.ts";
import { type ApplyOptions, runUnattended } from "./apply.ts";
import type { Context } from "./context.ts";
import { recorded } from "./record-outcome.ts";

/** A run that has no source, ready to be planned or written. */
export interface Mend {
  readonly target: string;
  readonly stager: Stager;
  /** What the session's history calls writing it. */
  readonly action?: "undo";
}

/** As a plan for `applyPlan`. The caller disposes of it. */
export function planMend(context: Context, { target, stager }: Mend): Promise<Plan> {
  return recorded(context, { action: "plan", target, definition: "" }, () => openPlan(context, stager));
}

/** Plans and writes in one transaction, without asking. */
export function mendUnattended(context: Context, mend: Mend, options: ApplyOptions = {}): Promise<Receipt> {
  const { action = "apply", target, stager } = mend;
  return runUnattended(context, { action, target, definition: "" }, stager, options);
}
