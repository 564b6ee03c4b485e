import { retractionOf } from "../commands/retract.ts";
import type { Retraction } from "../history/index.ts";
import { namedHistory } from "./definitions.ts";
import { saveOrRunMend } from "./mend.ts";
import { usageRefusal } from "./parse.ts";
import type { Call } from "./subcommand.ts";

export async function retract(call: Call): Promise<number> {
  const { until, leaveOut, note } = call.flags;
  const [, run] = /^#?(\d{1,15})$/.exec(call.args[1] ?? "") ?? [];
  if (run === undefined) throw usageRefusal(`${call.args[1]} is not a run's number.`, "`yore runs` lists the runs.");
  const retraction = { run: Number(run), until: until as Retraction["until"], leaveOut, note };
  await saveOrRunMend(call, retractionOf(namedHistory(call), retraction));
  return 0;
}
