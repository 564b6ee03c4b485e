import { applyUnattended, refuseInTransaction } from "../commands/apply.ts";
import { refuseOtherActions } from "../commands/definitions.ts";
import { planLoad } from "../commands/plan.ts";
import { loadOptions, namedFile } from "./definitions.ts";
import { printReceipt, refuseWithoutAsking, reviewAndApply } from "./review.ts";
import type { Call } from "./subcommand.ts";

export async function apply(call: Call): Promise<number> {
  const { flags } = call;
  const file = namedFile(call);
  if (!flags.skipOtherActions) refuseOtherActions(file);
  refuseWithoutAsking(call);
  const context = await call.connect();
  refuseInTransaction(context);
  const options = loadOptions(flags);
  for (const definition of file.definitions) {
    const receipt = flags.yes
      ? await applyUnattended(context, definition, options, {
          force: flags.force === true,
          lockTimeout: flags.lockTimeout,
        })
      : await reviewAndApply(call, context, await planLoad(context, definition, options));
    await printReceipt(call, receipt);
  }
  return 0;
}
