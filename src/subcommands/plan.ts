import { exportFormat } from "../commands/export.ts";
import { planLoad } from "../commands/plan.ts";
import { loadOptions, namedFile } from "./definitions.ts";
import { disposing } from "./disposing.ts";
import { type Ending, eachDefinition } from "./each-definition.ts";
import { usageRefusal } from "./parse.ts";
import { printNotices } from "./print.ts";
import { printPlan, wantsCsv } from "./print-plan.ts";
import type { Call } from "./subcommand.ts";

async function planFile(call: Call): Promise<Ending> {
  const { output, flags } = call;
  const { definitions, otherActions } = namedFile(call);
  if (flags.out !== undefined) exportFormat(flags.out);
  if (definitions.length > 1 && (flags.out !== undefined || flags.save !== undefined || wantsCsv(call))) {
    const cause = `${call.args[0]} holds ${definitions.length} definitions, and one file of changes can hold only one's.`;
    throw usageRefusal(cause, "Put the one that you want in a file of its own.");
  }
  if (otherActions.length > 0 && !flags.skipOtherActions) {
    const list = otherActions.join(", ");
    printNotices(output, [`yore does not run these actions, so apply needs --skip-other-actions: ${list}.`]);
  }
  const context = await call.connect();
  let writes = false;
  for (const definition of definitions) {
    const planned = await planLoad(context, definition, loadOptions(flags));
    await disposing(context, planned, () => printPlan(call, context, planned));
    writes ||= planned.summary.writes;
  }
  return writes ? "pending" : "current";
}

export async function plan(call: Call): Promise<number> {
  if (call.flags.plan !== undefined) return (await import("./saved-plan.ts")).planFromFile(call, call.flags.plan);
  return eachDefinition(call, "plan", planFile);
}
