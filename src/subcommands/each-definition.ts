/** The one loop over definitions: several names, patterns or --all, a few at a time, in order of dependency. */

import { refuseInTransaction } from "../commands/apply.ts";
import type { Context } from "../commands/context.ts";
import { isDefinitionPattern, type SelectedDefinition, selectDefinitions } from "../commands/definitions.ts";
import { inLoadOrder, lineagesOf, rivalsAmong, type Turn } from "../commands/lineage.ts";
import { DEFAULT_JOBS, workThrough } from "../commands/workers.ts";
import { jsonLine } from "../format/json-lines.ts";
import type { Output } from "../format/output.ts";
import { folded, problemText, refusalJson } from "../format/problem.ts";
import { asRefusal, Refusal } from "../refusal.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import { expandHome } from "../text/expand-home.ts";
import { cancelled } from "../warehouse/interruptions.ts";
import { ready } from "./definitions.ts";
import { severalFiles, usageRefusal } from "./parse.ts";
import type { Call, Flags } from "./subcommand.ts";

/** How the work on one file ended, as the summary words it. */
const endings = ["applied", "pending", "current", "sound", "without a source", "faulty", "declined", "failed"] as const;
export type Ending = (typeof endings)[number];

type Verb = "plan" | "apply" | "check";
/** Gets a call whose one argument is the file. */
type Work = (call: Call) => Promise<Ending>;

const failures: readonly Ending[] = ["faulty", "declined", "failed"];
const forOneOnly = [
  "target",
  "source",
  "file",
  "key",
  "restate",
  "out",
  "save",
  "csv",
  "raw",
] satisfies (keyof Flags)[];

function exitCodeOf(all: readonly Ending[], { exitCode }: Flags): number {
  return all.some((ending) => failures.includes(ending)) ? 1 : exitCode && all.includes("pending") ? 2 : 0;
}

/** Holds back what is printed until `turn` comes, so that the reports of two definitions never mix. */
function heldUntil(turn: Promise<unknown>, output: Output): Output & { printed(): Promise<unknown> } {
  const { width, style, terminal } = output;
  let queue = turn;
  function later(print: () => unknown): void {
    queue = queue.then(print);
    // A failure to print is thrown by `printed`.
    queue.catch(() => {});
  }
  return {
    width,
    style,
    terminal,
    write: (text) => later(() => output.write(text)),
    note: (text) => later(() => output.note(text)),
    printed: () => queue,
  };
}

function upstreamFailed(name: string, feed: string): Refusal {
  return new Refusal({
    code: "upstream_failed",
    cause: `${name} reads the target of ${feed}, which was not applied.`,
    fix: `Mend ${feed} and apply both, or apply ${name} alone to load what is there now.`,
  });
}

function sharedTarget(rival: string): Refusal {
  return new Refusal({
    code: "shared_target",
    cause: `${rival} loads the same target from another source, so each would undo the other.`,
    fix: "Apply the one that you mean by its name, and move a definition that is only for backfills out of histories/.",
  });
}

async function printFailure({ output, flags, name }: Call, file: SelectedDefinition, refusal: Refusal): Promise<void> {
  for (const problem of refusal.problems)
    output.note(problemText({ ...problem, cause: `${name}: ${problem.cause}` }, output));
  const target = file.histories.length === 1 ? file.histories[0]?.target : undefined;
  if (flags.json) await output.write(jsonLine({ name, target, ...refusalJson(refusal) }));
}

function summaryText(ended: ReadonlyMap<SelectedDefinition, Ending>, total: number, { style }: Output): string {
  const parts = endings.flatMap((ending) => {
    const names = [...ended].flatMap(([{ name }, each]) => (each === ending ? printable(name) : []));
    if (names.length === 0) return [];
    const text = `${formatCount(names.length)} ${ending}`;
    return failures.includes(ending) ? style.red(`${text} (${names.sort().join(", ")})`) : text;
  });
  const rest = total > ended.size ? [`${formatCount(total - ended.size)} not started`] : [];
  return `${style.bold(counted(total, "definition"))}: ${[...parts, ...rest].join(", ")}.\n`;
}

async function workOnAll(call: Call, verb: Verb, files: readonly SelectedDefinition[], work: Work): Promise<number> {
  const { output, flags } = call;
  const context = await call.connect();
  if (verb === "apply") refuseInTransaction(context);
  const asks = verb === "apply" && !flags.yes;
  const lineages = await lineagesOf(
    context,
    files.map(({ definitions }) => definitions),
  );
  const turns = inLoadOrder(files, lineages);
  const rivals = rivalsAmong(files, ({ definitions }) => definitions, lineages);
  const ended = new Map<SelectedDefinition, Ending>();
  const started = new Map<SelectedDefinition, Promise<Ending>>();
  let printed: Promise<unknown> = Promise.resolve();
  let stopped = false;

  async function take({ item: file, needs, after }: Turn<SelectedDefinition>, one: Call): Promise<Ending> {
    if (verb !== "check" && !file.named && !file.problem && file.definitions.length === 0) return "without a source";
    try {
      if (verb === "apply") {
        const rival = rivals.get(file);
        if (rival && !file.named) throw sharedTarget(rival.name);
        for (const earlier of after) await started.get(earlier);
        const feed = needs.find((earlier) => ended.get(earlier) === "failed");
        if (feed) throw upstreamFailed(file.name, feed.name);
      }
      return await work(one);
    } catch (error) {
      const refusal = asRefusal(error);
      stopped ||= refusal.has("cancelled");
      await printFailure(one, file, refusal);
      return refusal.has("declined") ? "declined" : "failed";
    }
  }
  async function start(turn: Turn<SelectedDefinition>, worker: Context): Promise<void> {
    const { name, ref } = turn.item;
    const held = heldUntil(printed, output);
    const progress = (step: string): void => context.progress(`${name}: ${step}`);
    const connect = async (): Promise<Context> => ({ ...worker, progress });
    const ending = take(turn, { ...call, name, args: [ref], output: asks ? output : held, connect }).then((how) => {
      ended.set(turn.item, how);
      return how;
    });
    started.set(turn.item, ending);
    printed = ending.then(held.printed);
    printed.catch(() => {});
    await ending;
  }
  const next = (): Turn<SelectedDefinition> | undefined =>
    stopped || context.signal.aborted ? undefined : turns.shift();
  await workThrough(context, asks ? 1 : (flags.jobs ?? DEFAULT_JOBS), next, start);
  await printed;
  const summary = folded(summaryText(ended, files.length, output), output);
  await (flags.json || flags.sql ? output.note(summary) : output.write(`\n${summary}`));
  if (turns.length > 0 && !stopped) throw cancelled();
  return exitCodeOf([...ended.values()], flags);
}

/** Gives the exit code. Of several files, each goes on past the others' failures, and a summary follows. */
export async function eachDefinition(call: Call, verb: Verb, work: Work): Promise<number> {
  const { args, flags } = call;
  if (args.length > 0 === (flags.all === true)) {
    const cause = flags.all ? "--all takes no names." : "Missing required argument 'def'.";
    throw usageRefusal(cause, `Give ${verb} one or more definitions, a pattern in quotes, or --all.`);
  }
  const refs = flags.all ? ["*"] : args.map(expandHome);
  if (refs.length === 1 && !refs.some(isDefinitionPattern)) return exitCodeOf([await work(call)], flags);
  const lone = forOneOnly.find((option) => flags[option] !== undefined);
  if (lone) {
    const fix = lone === "file" ? severalFiles : "Name one definition, or leave it out.";
    throw usageRefusal(`--${lone} is for one definition, not for ${flags.all ? "all" : args.join(" ")}.`, fix);
  }
  return workOnAll(call, verb, selectDefinitions(refs, ready(call)), work);
}
