/** What plan, apply and undo share: showing a plan, asking about it, and printing its receipt. */

import { applyPlan } from "../commands/apply.ts";
import type { Context } from "../commands/context.ts";
import { jsonLine } from "../format/json-lines.ts";
import { firstGuards, receiptJson, receiptNotices } from "../format/plan-json.ts";
import { folded } from "../format/problem.ts";
import { receiptText } from "../format/receipt.ts";
import type { Plan, PlanSummary, Receipt } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import type { Access } from "../warehouse/warehouse.ts";
import { disposing } from "./disposing.ts";
import { withEvidence } from "./evidence.ts";
import { printNotices } from "./print.ts";
import type { Call } from "./subcommand.ts";

const samplesPerKind = 5;

export async function planAsText({ output }: Call, access: Access, { summary, changes }: Plan): Promise<string> {
  const { planText } = await import("../format/plan-text.ts");
  const sample = summary.skipped ? [] : await changes.sample(access, samplesPerKind);
  return planText(summary, { changes, sample }, output);
}

export async function refuseBlockers({ output }: Call, access: Access, { blockers }: PlanSummary): Promise<void> {
  if (blockers.length > 0) throw new Refusal(await withEvidence(access, blockers, output));
}

export function refuseWithoutAsking({ canAsk, flags }: Call): void {
  if (canAsk || flags.yes) return;
  const fix = "Add --yes to write without asking. To look first, use plan.";
  throw new Refusal({
    code: "confirmation_required",
    cause: "There is no terminal to ask on, so nothing was written.",
    fix,
  });
}

export async function printReceipt({ output, flags, name, onReceipt }: Call, receipt: Receipt): Promise<void> {
  onReceipt?.(receipt);
  if (flags.yes) printNotices(output, receiptNotices(receipt));
  await output.write(
    flags.json
      ? jsonLine({ name, ...receiptJson(receipt) })
      : folded(`${receiptText(receipt, output.style)}\n`, output),
  );
}

/** Shows the plan, and again if it had to be made anew, and writes it on a yes. */
export function reviewAndApply(call: Call, context: Context, planned: Plan): Promise<Receipt> {
  const { output, flags } = call;
  const force = flags.force === true;
  async function show(): Promise<void> {
    const text = await planAsText(call, context, planned);
    await (flags.json ? output.note(text) : output.write(text));
    // What stops the apply is said once, by its refusal.
    const { notices, guards } = planned.summary;
    printNotices(output, [...notices, ...(force ? firstGuards(guards.map(({ cause }) => cause)) : [])]);
  }
  async function confirm(summary: PlanSummary, replanned: boolean): Promise<boolean> {
    if (replanned) {
      printNotices(output, ["The plan was lost with its connection, and has been made again."]);
      await show();
    }
    return context.confirm(summary, replanned);
  }
  return disposing(context, planned, async () => {
    await show();
    await refuseBlockers(call, context, planned.summary);
    return applyPlan({ ...context, confirm }, planned, { force, lockTimeout: flags.lockTimeout });
  });
}
