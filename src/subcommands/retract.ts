import { retractionOf } from "../commands/retract.ts";
import type { Retraction } from "../history/index.ts";
import { namedHistory } from "./definitions.ts";
import { saveOrRunMend } from "./mend.ts";
import type { Call } from "./subcommand.ts";
import { runNumber } from "./undo.ts";

export async function retract(call: Call): Promise<number> {
  const { until, leaveOut, note } = call.flags;
  const retraction = { run: runNumber(call.args[1] ?? ""), until: until as Retraction["until"], leaveOut, note };
  await saveOrRunMend(call, retractionOf(namedHistory(call), retraction));
  return 0;
}
