import { undoOfLatest } from "../commands/undo.ts";
import { namedHistories, namedHistory } from "./definitions.ts";
import { runMend } from "./mend.ts";
import { usageRefusal } from "./parse.ts";
import { refuseWithoutAsking } from "./review.ts";
import type { Call } from "./subcommand.ts";

export function runNumber(typed: string): number {
  const [, run] = /^#?(\d{1,15})$/.exec(typed) ?? [];
  if (run === undefined) throw usageRefusal(`${typed} is not a run's number.`, "`yore runs` lists the runs.");
  return Number(run);
}

export async function undo(call: Call): Promise<number> {
  const [, named] = call.args;
  const options = { note: call.flags.note, run: named === undefined ? undefined : runNumber(named) };
  const histories = named === undefined ? namedHistories(call) : [namedHistory(call)];
  refuseWithoutAsking(call);
  for (const history of histories) await runMend(call, await undoOfLatest(await call.connect(), history, options));
  return 0;
}
