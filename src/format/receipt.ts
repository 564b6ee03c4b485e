import type { PlanSummary, Receipt, RowCounts } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { countsText } from "./counts.ts";
import { plain, type Style } from "./style.ts";

/** `at 2026-03-01 08:00 UTC`, or the interval of a backfill or replay. */
export function intervalText({ at, until, untilNext, backfill, loads, replay, timeZone }: PlanSummary): string {
  const time = (iso: string): string => formatTime(iso, timeZone);
  const start = replay ? `${counted(loads.length, "load")} from ${time(at)}` : `at ${time(at)}`;
  const dated = `${start}${until === null ? "" : ` until ${time(until)}`} ${printable(timeZone)}`;
  if (untilNext) return `${dated}${until === null ? " until" : " or"} each key's next change`;
  return backfill && until === null ? `${dated} onwards` : dated;
}

export function rowCountsText({ added, altered, removed }: RowCounts): string {
  return `${counted(added, "row")} added, ${formatCount(altered)} altered, ${formatCount(removed)} removed`;
}

export function receiptText({ run, summary, milliseconds }: Receipt, style: Style = plain): string {
  const target = style.bold(printable(summary.target));
  const took = style.dim(`(${formatDuration(milliseconds)})`);
  const done = `${style.green("✓")} Run ${run}`;
  if (summary.skipped) return `${done} skipped ${target}: there was nothing to load ${took}`;
  if (summary.kind === "undo") {
    return `${done} undid ${printable(summary.source)} of ${target} ${took}\n  ${rowCountsText(summary.rows)}`;
  }
  const leftOut = summary.leftOut > 0 ? `   ${formatCount(summary.leftOut)} left out` : "";
  return `${done} applied to ${target}, ${intervalText(summary)} ${took}\n  ${countsText(summary.counts, style)}${leftOut}`;
}
