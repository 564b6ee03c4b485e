/** repair, erase and rename. */
import { erasing } from "../commands/erase.ts";
import { renaming } from "../commands/rename.ts";
import { disputes, repairing } from "../commands/repair.ts";
import { parseKey } from "../commands/timeline.ts";
import { jsonLine } from "../format/json-lines.ts";
import { problemJson, problemText } from "../format/problem.ts";
import { type Problem, Refusal } from "../refusal.ts";
import { printable } from "../text/cell.ts";
import { namedHistory } from "./definitions.ts";
import { withEvidence } from "./evidence.ts";
import { runMend } from "./mend.ts";
import { usageRefusal } from "./parse.ts";
import { printNotices } from "./print.ts";
import { refuseWithoutAsking } from "./review.ts";
import type { Call } from "./subcommand.ts";

/** Exits 1 if it leaves any key damaged, after mending the rest. */
export async function repair(call: Call): Promise<number> {
  const { output, flags } = call;
  const history = namedHistory(call);
  refuseWithoutAsking(call);
  const context = await call.connect();
  let left: readonly Problem[] = [];
  const onLeft = (problems: readonly Problem[]): void => {
    left = problems;
  };
  const { merge, keep, dropFuture, note } = flags;
  const mend = await repairing(context, history, { merge, keep, dropFuture, note, onLeft });
  const outcome = await runMend(call, mend).catch((error: unknown) => {
    if (error instanceof Refusal && error.has("nothing_to_repair")) return error.problems[0] as Problem;
    throw error;
  });
  const { target } = "summary" in outcome ? outcome.summary : history;
  if (left.length === 0) {
    if ("summary" in outcome) return 0;
    const notices = outcome.fix ? [outcome.fix] : [];
    if (flags.json) await output.write(jsonLine({ target, status: "ok", run: null, writes: false, notices }));
    else await output.write(`${output.style.green("✓")} ${printable(outcome.cause)}\n`);
    printNotices(output, notices);
    return 0;
  }
  const isDisputed = ({ code }: Problem): boolean => code === "disputed_start";
  const rows = left.some(isDisputed) ? (await disputes(context, history)).rows : undefined;
  const shown = await withEvidence(
    context,
    left.map((problem) => (isDisputed(problem) ? { ...problem, rows } : problem)),
    output,
  );
  for (const problem of shown) output.note(problemText(problem, output));
  if (flags.json) await output.write(jsonLine({ target, status: "failed", errors: shown.map(problemJson) }));
  return 1;
}

export async function erase(call: Call): Promise<number> {
  const { columns, note, yes, force } = call.flags;
  const history = namedHistory(call);
  refuseWithoutAsking(call);
  const context = await call.connect();
  const key = await parseKey(context, history, call.args.slice(1));
  // With someone there, typing the table's name stands for --force.
  await runMend(
    { ...call, flags: { ...call.flags, force: force || !yes } },
    await erasing(context, history, { key, columns, note }),
  );
  return 0;
}

export async function rename(call: Call): Promise<number> {
  const [, from, to] = call.args;
  const { table, note } = call.flags;
  const names =
    table === undefined ? from !== undefined && to !== undefined && { from, to } : from === undefined && { table };
  if (!names)
    throw usageRefusal("It is not clear what to rename.", "Give a column's old and new name, or --table NEW.");
  const history = namedHistory(call);
  refuseWithoutAsking(call);
  await runMend(call, await renaming(await call.connect(), history, names, note));
  return 0;
}
