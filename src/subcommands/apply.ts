import { applyUnattended, refuseInTransaction } from "../commands/apply.ts";
import { refuseOtherActions } from "../commands/definitions.ts";
import { planLoad } from "../commands/plan.ts";
import { standingOfPlan } from "../commands/status.ts";
import { printable } from "../text/cell.ts";
import { loadOptions, namedFile } from "./definitions.ts";
import { type Ending, eachDefinition } from "./each-definition.ts";
import { printReceipt, refuseWithoutAsking, reviewAndApply } from "./review.ts";
import type { Call } from "./subcommand.ts";

async function applyFile(call: Call): Promise<Ending> {
  const { output, flags } = call;
  const file = namedFile(call);
  if (!flags.skipOtherActions) refuseOtherActions(file);
  refuseWithoutAsking(call);
  const context = await call.connect();
  refuseInTransaction(context);
  const options = loadOptions(flags);
  let ending: Ending = "current";
  for (const definition of file.definitions) {
    const planned = flags.yes ? undefined : await planLoad(context, definition, options);
    // Among many, a question about nothing would only teach the user to say yes.
    if (planned && call.name !== undefined && standingOfPlan(planned.summary).status === "current") {
      await planned.dispose(context);
      output.note(`${printable(planned.summary.target)} is up to date.\n`);
      continue;
    }
    const receipt = await (planned
      ? reviewAndApply(call, context, planned)
      : applyUnattended(context, definition, options, flags));
    await printReceipt(call, receipt);
    ending = "applied";
  }
  return ending;
}

export async function apply(call: Call): Promise<number> {
  if (call.flags.plan !== undefined) return (await import("./saved-plan.ts")).applyFromFile(call, call.flags.plan);
  if (call.flags.all || call.args.length > 1) refuseWithoutAsking(call);
  return eachDefinition(call, "apply", applyFile);
}
