import { refuseInTransaction } from "../commands/apply.ts";
import { planUndo, undoUnattended } from "../commands/undo.ts";
import { namedHistories } from "./definitions.ts";
import { printReceipt, refuseWithoutAsking, reviewAndApply } from "./review.ts";
import type { Call } from "./subcommand.ts";

export async function undo(call: Call): Promise<number> {
  const { yes, lockTimeout, note } = call.flags;
  const histories = namedHistories(call);
  refuseWithoutAsking(call);
  const context = await call.connect();
  refuseInTransaction(context);
  for (const history of histories) {
    const receipt = yes
      ? await undoUnattended(context, history, { lockTimeout, note })
      : await reviewAndApply(call, context, await planUndo(context, history, note));
    await printReceipt(call, receipt);
  }
  return 0;
}
