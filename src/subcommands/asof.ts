import { asOf } from "../commands/asof.ts";
import { namedHistory } from "./definitions.ts";
import { deliverRows } from "./print-rows.ts";
import type { Call } from "./subcommand.ts";

export async function asof(call: Call): Promise<number> {
  const history = namedHistory(call);
  const context = await call.connect();
  context.progress("Reading the table as it was");
  await deliverRows(call, context, await asOf(context, history, call.args[1] ?? "", { where: call.flags.where }));
  return 0;
}
