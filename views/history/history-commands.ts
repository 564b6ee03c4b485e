import { asOf, stepTime } from "../../src/commands/asof.ts";
import type { Context } from "../../src/commands/context.ts";
import { joinExample } from "../../src/commands/ddl.ts";
import { diff, runChanges } from "../../src/commands/diff.ts";
import { runs } from "../../src/commands/runs.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { ChangesQuery, Diff, Run } from "../../src/history/index.ts";
import { formatTime } from "../../src/text/time.ts";
import type { Draft } from "../define/draft.ts";
import { askForm } from "../dialogs/form.tsx";
import type { bindings } from "../keys/bindings.ts";
import { bind, type Command } from "../keys/commands.ts";
import { openUndo } from "../preview/open-mend.ts";
import { performRead } from "../shell/perform.ts";
import type { RowSource } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";
import { askPeriod, timeHelp } from "./ask-period.ts";
import { withKnownKey } from "./known-key.ts";
import { askMend } from "./mend-menu.ts";
import { findTimeline } from "./open-timeline.ts";

/** `label` is the time as people read it. */
export function asOfSource(history: HistoryOptions, time: string, label: string = time): RowSource {
  return {
    title: `${history.target} as of ${label}`,
    name: `${history.target} ${label}`,
    open: (context, options) => asOf(context, history, time, options),
    async step(context, step, options) {
      const next = await stepTime(context, history, time, step, options);
      return next === null ? null : datedSource(context, history, next);
    },
    history,
  };
}

/** The time is read once, so that `now` and `3 weeks ago` stay where they are. */
async function datedSource(context: Context, history: HistoryOptions, time: string): Promise<RowSource> {
  const { at, timeZone } = await asOf(context, history, time);
  return asOfSource(history, at, formatTime(at, timeZone));
}

async function askAsOf(shell: Shell, history: HistoryOptions): Promise<void> {
  const source = await askForm(shell, {
    title: `${history.target} as it was`,
    fields: [{ label: "As of", placeholder: "now", help: timeHelp }],
    verb: "show",
    submit: ([time], handle) => datedSource(shell.context(handle), history, time || "now"),
  });
  if (source) shell.layers.open({ screen: "rows", source });
}

async function askDiff(shell: Shell, given: HistoryOptions, last: readonly string[] = []): Promise<void> {
  const history = await withKnownKey(shell, given);
  if (!history) return;
  const times = await askForm(shell, {
    title: `What changed in ${history.target}`,
    fields: [
      { label: "From", value: last[0], placeholder: "yesterday", help: timeHelp },
      { label: "To", value: last[1], placeholder: "now", help: timeHelp },
    ],
    verb: "compare",
    async submit([from, to], handle) {
      const both = [from || "yesterday", to || "now"] as const;
      // A time that cannot be read is refused here, where it can be mended.
      for (const time of both) await asOf(shell.context(handle), history, time);
      return both;
    },
  });
  if (!times) return;
  const load = (context: Context): Promise<Diff> => diff(context, history, ...times);
  const askAgain = (): Promise<void> => askDiff(shell, history, times);
  shell.layers.open({ screen: "changes", history, subject: "Diff", load, askAgain }, ["changes"]);
}

export async function openChanges(shell: Shell, given: HistoryOptions, query: ChangesQuery): Promise<void> {
  const history = await withKnownKey(shell, given);
  if (history) shell.layers.open({ screen: "period", history, query });
}

async function openJoin(shell: Shell, given: HistoryOptions): Promise<void> {
  const history = await withKnownKey(shell, given);
  const text = history && (await performRead(shell, "Writing the join", (context) => joinExample(context, history)));
  if (text) shell.layers.open({ screen: "repl", text });
}

export function openRunChanges(shell: Shell, history: HistoryOptions, run: Run): void {
  const subject = `Run ${run.run}`;
  shell.layers.open({ screen: "changes", history, subject, load: (context) => runChanges(context, history, run) });
}

export async function openRunNumber(shell: Shell, history: HistoryOptions, number: number): Promise<void> {
  const all = await performRead(shell, "Reading the ledger", (context) => runs(context, history));
  const run = all?.find((entry) => entry.run === number);
  if (run) openRunChanges(shell, history, run);
}

type HistoryAction = keyof typeof bindings.history;

/** What can be done with any history, from wherever it is in view. `only` picks and orders them. */
export function historyCommands(
  shell: Shell,
  history: HistoryOptions,
  draft?: Draft,
  only: readonly HistoryAction[] = [
    "timeline",
    "trend",
    "runs",
    "asOf",
    "changes",
    "diff",
    "check",
    "undo",
    "mend",
    "join",
  ],
): Command[] {
  const { layers } = shell;
  const handlers: Record<HistoryAction, () => unknown> = {
    timeline: () => findTimeline(shell, history),
    runs: () => layers.open({ screen: "runs", history, draft }),
    asOf: () => askAsOf(shell, history),
    diff: () => askDiff(shell, history),
    trend: () => layers.open({ screen: "trend", history }),
    async changes() {
      const period = await askPeriod(shell, history, `Every change in ${history.target}`, { from: "3 months ago" });
      if (period) await openChanges(shell, history, period);
    },
    mend: () => askMend(shell, history, draft),
    join: () => openJoin(shell, history),
    undo: () => openUndo(shell, history),
    async check() {
      const keyed = await withKnownKey(shell, history);
      if (keyed) layers.open({ screen: "check", history: keyed });
    },
  };
  return only.flatMap((action) => bind("history", { [action]: handlers[action] }));
}
