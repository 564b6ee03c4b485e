import { openPlan, type Plan, type PlanSummary, type Receipt, type Stager } from "../history/index.ts";
import { type ApplyOptions, runUnattended } from "./apply.ts";
import type { Context } from "./context.ts";
import { recorded } from "./record-outcome.ts";

/** A run that has no source, ready to be planned or written. */
export interface Mend {
  readonly target: string;
  readonly stager: Stager;
  /** What the session's history calls writing it. */
  readonly action?: "undo";
  /** What follows outside the warehouse, once the run has landed. */
  afterwards?(context: Context, summary: PlanSummary): Promise<void> | void;
}

/** As a plan for `applyPlan`. The caller disposes of it. */
export async function planMend(context: Context, { target, stager, afterwards }: Mend): Promise<Plan> {
  const plan = await recorded(context, { action: "plan", target, definition: "" }, () => openPlan(context, stager));
  const write = plan.write.bind(plan);
  plan.write = async (access, lockTimeout) => {
    const run = await write(access, lockTimeout);
    await afterwards?.({ ...context, ...access }, plan.summary);
    return run;
  };
  return plan;
}

/** Plans and writes in one transaction, without asking. */
export async function mendUnattended(context: Context, mend: Mend, options: ApplyOptions = {}): Promise<Receipt> {
  const { action = "apply", target, stager } = mend;
  const receipt = await runUnattended(context, { action, target, definition: "" }, stager, options);
  await mend.afterwards?.(context, receipt.summary);
  return receipt;
}
