import { type Run, zoneOf } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { bar } from "./bar.ts";
import { aligned } from "./layout.ts";
import { accent, bold, dim, joined, type Line, line, printed, toned, warning } from "./line.ts";
import type { Page } from "./output.ts";
import { shortCounts, totalChanges } from "./values.ts";

function remarks({ run, runId, kind, status, backfill, times, leftOut, where, undoes }: Run): Line {
  return joined(
    [
      kind === "undo" && warning(`undo of ${undoes.join(", ")}`),
      status !== "applied" && warning(status),
      kind === "load" &&
        (times.length > 1 ? accent(`replay of ${formatCount(times.length)}`) : backfill && accent("backfill")),
      leftOut > 0 && dim(`${formatCount(leftOut)} left out`),
      where !== null && dim(`where ${where}`),
      runId !== null && runId !== String(run) && dim(`id ${runId}`),
    ],
    dim(" · "),
  );
}

/** One row for each run, with who recorded it where there is room. */
export function runLines(runs: readonly Run[], zone: string, width: number): Line[] {
  const largest = runs.reduce((most, { counts }) => Math.max(most, totalChanges(counts)), 0);
  const rows = runs.map((run) => [
    bold(`#${run.run}`),
    formatTime(run.at, zone).slice(0, width < 70 ? 16 : undefined),
    run.status === "undone" ? toned("strike", dim(shortCounts(run.counts))) : shortCounts(run.counts),
    width >= 90 && accent(bar(totalChanges(run.counts), largest, 6)),
    width >= 120 && dim(`recorded ${formatTime(run.recordedAt, zone)} by ${run.recordedBy}`),
    remarks(run),
  ]);
  return aligned(rows, [0]);
}

export function runsText(target: string, runs: readonly Run[], page: Page): string {
  if (runs.length === 0) return printed([line(`${target} has no runs.`)], page);
  const zone = zoneOf(runs);
  const rows = runLines(runs, zone, page.width).map((row) => line("  ", row));
  return printed([line(bold(target), "   ", dim(zone)), ...rows], page);
}
