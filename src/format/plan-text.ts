import type { PlanSummary } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { type ChangesOverview, changesLines } from "./changes-text.ts";
import { countColumns } from "./count-columns.ts";
import { gridLines, indented, inset } from "./grid.ts";
import { lines, type Page } from "./output.ts";
import { intervalText, rowCountsText } from "./receipt.ts";

function heading(summary: PlanSummary, { style }: Page): string {
  const [source, target] = [printable(summary.source), style.bold(printable(summary.target))];
  if (summary.kind === "undo") return `Undo ${source} of ${target}`;
  return `${source} → ${target}   ${style.dim(intervalText(summary))}`;
}

function loadLines({ loads, timeZone }: PlanSummary, page: Page): string[] {
  const tally = countColumns(loads, page.style);
  const hasFiles = loads.some(({ file }) => file !== undefined);
  const rows = loads.map((load) => [
    ...(hasFiles ? [printable(load.file ?? "")] : []),
    formatTime(load.at, timeZone),
    load.until === null ? "open" : formatTime(load.until, timeZone),
    ...tally.cells(load),
  ]);
  const columns = [...(hasFiles ? [{ title: "file" }] : []), { title: "from" }, { title: "until" }, ...tally.columns];
  return gridLines(columns, rows, page);
}

function facts(summary: PlanSummary): string[] {
  const { createsTarget, layout, where, leftOut, presentChanges, rows, writes, blockers } = summary;
  return [
    createsTarget && `Creates the target, in the ${layout} layout.`,
    where !== null && `Only keys where ${printable(where)}.`,
    leftOut > 0 && `${counted(leftOut, "key")} left out.`,
    presentChanges === 0 && "The present does not change.",
    (presentChanges ?? 0) > 0 && `The present changes for ${counted(presentChanges ?? 0, "key")}.`,
    blockers.length === 0 && (writes ? `${rowCountsText(rows)}.` : "Nothing to write."),
  ].filter((fact) => fact !== false);
}

export function planText(summary: PlanSummary, shown: Pick<ChangesOverview, "changes" | "sample">, page: Page): string {
  if (summary.skipped) return lines([heading(summary, page), "  Skipped: there is nothing to load."]);
  const overview = { ...summary, ...shown, timeZone: summary.replay ? summary.timeZone : undefined };
  const more = summary.kind === "undo" ? "the workbench shows them all" : "plan --out FILE lists them all";
  const closing = facts(summary);
  return lines([
    heading(summary, page),
    ...changesLines(overview, more, page),
    ...(summary.replay ? ["", ...indented(loadLines(summary, inset(page)))] : []),
    ...(closing.length > 0 ? ["", ...indented(closing)] : []),
  ]);
}
