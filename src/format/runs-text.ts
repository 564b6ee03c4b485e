import { type Counts, changeKinds, type Run, zoneOf } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { aligned } from "./layout.ts";
import { accent, bold, dim, joined, type Line, line, printed, struck, toned, warning } from "./line.ts";
import type { Page } from "./output.ts";
import { renamedText } from "./receipt.ts";
import { kindMarks } from "./style.ts";
import { shortCounts, totalChanges } from "./values.ts";

/** What a run was, unless it was a plain load. */
export function runKindText({ kind, undoes, times, backfill, details }: Run): string | false {
  const { dated, retracts } = details;
  const load =
    times.length > 1
      ? `replay of ${formatCount(times.length)}`
      : dated && times.length === 0
        ? "log"
        : backfill && "backfill";
  return {
    load,
    undo: `undo of ${undoes.join(", ")}`,
    retract: `retraction of ${retracts}`,
    correct: "correction",
    repair: "repair",
    erase: "erasure",
    rename: `rename ${renamedText(details)}`,
  }[kind];
}

function remarks(entry: Run, retracted: boolean): Line {
  const { run, runId, kind, status, leftOut, where, details } = entry;
  const what = runKindText(entry);
  return joined(
    [
      what && (kind === "load" ? accent : warning)(what),
      status !== "applied" ? warning(status) : retracted && warning("retracted"),
      details.note,
      leftOut > 0 && dim(`${formatCount(leftOut)} left out`),
      where !== null && dim(`where ${where}`),
      details.plannedBy && dim(`planned by ${details.plannedBy}`),
      runId !== null && runId !== String(run) && dim(`id ${runId}`),
    ],
    dim(" · "),
  );
}

/** Whether a chart takes its scale from this run. A first load would dwarf all others, and so may what was undone. */
export function isUsual({ run, kind, status, counts }: Run): boolean {
  const isFirst = run === 1 || (counts.inserted > 0 && counts.inserted === totalChanges(counts) + counts.unchanged);
  return status === "applied" && kind !== "undo" && !isFirst;
}

export function usualMost(runs: readonly Run[]): number {
  return runs.reduce((most, run) => Math.max(most, isUsual(run) ? totalChanges(run.counts) : 0), 0);
}

/** Thin, so that the bars of neighbouring runs do not run together. */
function kindsBar(counts: Counts, largest: number): Line {
  const scale = 16 / Math.max(largest, totalChanges(counts));
  return changeKinds.flatMap((kind) => toned(kindMarks[kind].colour, "━".repeat(Math.ceil(counts[kind] * scale))));
}

/** One row for each run, with who recorded it where there is room. */
export function runLines(runs: readonly Run[], zone: string, width: number): Line[] {
  const largest = usualMost(runs) || 1;
  const retracted = new Set(runs.map(({ status, details }) => status === "applied" && details.retracts));
  const rows = runs.map((run) => [
    bold(`#${run.run}`),
    formatTime(run.at, zone).slice(0, width < 70 ? 16 : undefined),
    run.status === "undone" || retracted.has(run.run) ? struck(shortCounts(run.counts)) : shortCounts(run.counts),
    width >= 90 && kindsBar(run.counts, largest),
    width >= 120 && dim(`recorded ${formatTime(run.recordedAt, zone)} by ${run.recordedBy}`),
    remarks(run, retracted.has(run.run)),
  ]);
  return aligned(rows, [0]);
}

export function runsText(target: string, runs: readonly Run[], page: Page): string {
  if (runs.length === 0) return printed([line(`${target} has no runs.`)], page);
  const zone = zoneOf(runs);
  const rows = runLines(runs, zone, page.width).map((row) => line("  ", row));
  return printed([line(bold(target), "   ", dim(zone)), ...rows], page);
}
