import { refuseInTransaction } from "../commands/apply.ts";
import { type Mend, mendUnattended, planMend } from "../commands/mend.ts";
import type { Receipt } from "../history/index.ts";
import { disposing } from "./disposing.ts";
import { printPlan } from "./print-plan.ts";
import { printReceipt, refuseWithoutAsking, reviewAndApply } from "./review.ts";
import type { Call } from "./subcommand.ts";

/** Shows a mend and asks about it, or with --yes writes it at once. Then prints its receipt. */
export async function runMend(call: Call, mend: Mend): Promise<Receipt> {
  const { yes, force, lockTimeout } = call.flags;
  refuseWithoutAsking(call);
  const context = await call.connect();
  refuseInTransaction(context);
  const receipt = yes
    ? await mendUnattended(context, mend, { force, lockTimeout })
    : await reviewAndApply(call, context, await planMend(context, mend));
  await printReceipt(call, receipt);
  return receipt;
}

/** With --save, the plan goes to a file for `apply --plan`, and nothing is written. */
export async function saveOrRunMend(call: Call, mend: Mend): Promise<void> {
  if (call.flags.save === undefined) return void (await runMend(call, mend));
  const context = await call.connect();
  const plan = await planMend(context, mend);
  await disposing(context, plan, () => printPlan(call, context, plan));
}
