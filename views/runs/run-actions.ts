/** What can be done to the run under the cursor, or why not. */

import { examineRetraction, retractionOf } from "../../src/commands/retract.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { paragraph } from "../../src/format/line.ts";
import type { Retracted, Retraction, Run } from "../../src/history/index.ts";
import { formatTime } from "../../src/text/time.ts";
import type { Draft } from "../define/draft.ts";
import { askForm } from "../dialogs/form.tsx";
import { choose } from "../dialogs/menu.tsx";
import { bindings } from "../keys/bindings.ts";
import type { Handler } from "../keys/commands.ts";
import { openRestate } from "../preview/load-choices.ts";
import { openMend, openUndo } from "../preview/open-mend.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

const stands = ({ kind, status }: Run): boolean => kind !== "undo" && status === "applied";

/** An undo passes over loads that wrote nothing, and an erasure stays. */
function counts({ kind, rows }: Run): boolean {
  return kind === "load" ? Object.values(rows).some((count) => count > 0) : kind !== "erase";
}

/** `all` is newest first. The plan names the run, so it is refused if another has landed since the list was read. */
export function undoHandler(shell: Shell, history: HistoryOptions, run: Run, all: readonly Run[]): Handler {
  const next = all.find((each) => stands(each) && counts(each));
  if (run.kind === "erase") return "An erasure cannot be undone.";
  if (!next) return "No run is left to undo.";
  if (run === next) return () => openUndo(shell, history, run.run);
  if (run.run > next.run || !stands(run)) return `Run ${run.run} has nothing to undo. Run ${next.run} is next in line.`;
  const instead = run.kind === "load" ? ` ${bindings.runs.retract.keys[0]} retracts run ${run.run} alone.` : "";
  return `Undo goes back in order, and run ${next.run} is next.${instead}`;
}

function notAStandingLoad(run: Run, verb: string): string | undefined {
  if (run.kind !== "load") return `Only a load can be ${verb}.`;
  return run.status === "applied" ? undefined : `Run ${run.run} was ${run.status}.`;
}

export function restateHandler(shell: Shell, draft: Draft | undefined, run: Run): Handler {
  const obstacle = notAStandingLoad(run, "restated");
  if (obstacle) return obstacle;
  if (run.times.length !== 1) return "Only a load of one snapshot can be restated.";
  return draft ? () => openRestate(shell, draft, run.run) : "Open the runs from a saved definition to restate one.";
}

export function retractHandler(shell: Shell, history: HistoryOptions, run: Run): Handler {
  return notAStandingLoad(run, "retracted") ?? (() => askRetraction(shell, history, run.run));
}

function askHowFar(shell: Shell, { run, partial }: Retracted): Promise<Retraction["until"]> {
  const how = partial?.saw === "live" ? "without deletes" : "only some keys";
  return choose(shell, {
    title: `Retract run ${run.run}: how far?`,
    intro: `After it, run ${partial?.run} loaded ${how}. So where a key stayed as run ${run.run} wrote it, later loads may have confirmed that, or never listed the key. Which was it?`,
    choices: [
      {
        value: "load",
        label: "They listed those keys",
        note: `The state from before run ${run.run} holds until the next load.`,
      },
      {
        value: "change",
        label: "They brought only changes, or other keys",
        note: `The state from before run ${run.run} holds until the key's next change, or the next full load.`,
      },
    ],
  });
}

async function askRetraction(shell: Shell, history: HistoryOptions, run: number): Promise<void> {
  const found = await performRead(shell, "Reading the ledger", (context) => examineRetraction(context, history, run));
  const until = found?.partial && (await askHowFar(shell, found));
  if (!found || (found.partial && !until)) return;
  const { at, timeZone } = found.run;
  const intro = `The state from before ${formatTime(at, timeZone)} carries on until the next thing known. Later loads keep their meaning.`;
  const retraction = await askForm(shell, {
    title: `Retract run ${run} of ${history.target}`,
    intro: (width) => paragraph(intro, width),
    fields: [{ label: "Note", placeholder: "none", help: "Why, for the ledger. Runs shows it." }],
    verb: "preview",
    submit: ([note]): Retraction => ({ run, until, note: note || undefined }),
  });
  if (retraction)
    openMend(shell, "Retract", history, (note) => retractionOf(history, { ...retraction, note }), retraction.note);
}
