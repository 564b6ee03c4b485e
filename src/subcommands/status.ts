import { selectDefinitions } from "../commands/definitions.ts";
import { recentRuns, standingOf, subjectsOf } from "../commands/status.ts";
import { DEFAULT_JOBS, workThrough } from "../commands/workers.ts";
import { jsonLine } from "../format/json-lines.ts";
import { type StatusLine, statusJson, statusText } from "../format/status-text.ts";
import { Refusal } from "../refusal.ts";
import { expandHome } from "../text/expand-home.ts";
import { ready } from "./definitions.ts";
import type { Call } from "./subcommand.ts";

export async function status(call: Call): Promise<number> {
  const { output, flags, args } = call;
  const selected = selectDefinitions(args.length > 0 ? args.map(expandHome) : ["*"], ready(call));
  const unknown = selected.find(({ problem }) => problem?.code === "unknown_definition")?.problem;
  if (unknown) throw new Refusal(unknown);
  const subjects = selected.flatMap(subjectsOf);
  const context = await call.connect();
  const all: StatusLine[] = [];
  const waiting = subjects.entries();
  await workThrough(
    context,
    flags.jobs ?? DEFAULT_JOBS,
    () => waiting.next().value,
    async ([at, subject], worker) => {
      context.progress(`Planning ${subject.name}, ${at + 1} of ${subjects.length}`);
      const [standing, runs] = await Promise.all([
        standingOf({ ...worker, progress() {} }, subject),
        recentRuns(context, subject, 1),
      ]);
      all[at] = { ...subject, ...standing, lastRun: runs?.[0] };
    },
  );
  await output.write(flags.json ? all.map((one) => jsonLine(statusJson(one))).join("") : statusText(all, output));
  const has = (wanted: StatusLine["status"]): boolean => all.some((one) => one.status === wanted);
  return !flags.exitCode ? 0 : has("blocked") ? 1 : has("pending") ? 2 : 0;
}
