import { runs as listRuns } from "../commands/runs.ts";
import { runJson } from "../format/history-json.ts";
import { namedHistories } from "./definitions.ts";
import { printObjects } from "./print-objects.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

const csvFields = `target run kind status run_id at until inserted updated deleted inplace unchanged left_out backfill
  where source recorded_at recorded_by`.split(/\s+/);

export async function runs(call: Call): Promise<number> {
  const { output, flags } = call;
  const histories = namedHistories(call);
  const context = await call.connect();
  const objects: Record<string, unknown>[] = [];
  for (const history of histories) {
    const { target } = history;
    const found = await listRuns(context, history, { limit: flags.limit });
    if (dataFormat(flags)) for (const run of found) objects.push({ target, ...runJson(run) });
    else await output.write((await import("../format/runs-text.ts")).runsText(target, found, output));
  }
  if (dataFormat(flags)) await printObjects(call, csvFields, objects);
  return 0;
}
