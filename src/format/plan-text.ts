import { changeKinds, type PlanSummary } from "../history/index.ts";
import { counted } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { type ChangesOverview, changesLines } from "./changes-text.ts";
import { aligned } from "./layout.ts";
import { bold, dim, good, type Line, line, type Part, printed, warning, widthOf } from "./line.ts";
import { lines, type Page } from "./output.ts";
import { datedIn, type PlanFact, planFacts, planTime, planTitle, sentence, shownCounts } from "./receipt.ts";
import { shortCounts } from "./values.ts";

/** Of many loads, this many are listed at each end. */
const loadsAtEachEnd = 8;

/** One row for each snapshot of a replay. Past `most`, the middle ones are summed up in one row. */
export function loadLines({ loads, timeZone }: PlanSummary, most: number = 2000): Line[] {
  const row = (load: PlanSummary["loads"][number]): Part[] => [
    load.file,
    formatTime(load.at, timeZone),
    line(dim("→ "), load.until === null ? good("open") : formatTime(load.until, timeZone)),
    shortCounts(load),
  ];
  if (loads.length <= most + 1) return aligned(loads.map(row));
  const middle = loads.slice(most / 2, -most / 2);
  const sums = changeKinds.map((kind) => [kind, middle.reduce((sum, load) => sum + load[kind], 0)]);
  const between = line(dim(`… ${counted(middle.length, "more load")}  `), shortCounts(Object.fromEntries(sums)));
  return aligned([...loads.slice(0, most / 2), ...loads.slice(-most / 2)].map(row)).toSpliced(most / 2, 0, between);
}

export function factLines(facts: readonly PlanFact[]): Line[] {
  return facts.map((fact) => (fact.warns ? warning : line)(sentence(fact)));
}

export function planText(summary: PlanSummary, shown: Pick<ChangesOverview, "changes" | "sample">, page: Page): string {
  const [title, time] = [bold(planTitle(summary)), dim(planTime(summary))];
  const isRoomy = widthOf(title) + widthOf(time) + 3 <= page.width;
  const heading = printed(isRoomy ? [line(title, "   ", time)] : [title, line("  ", time)], page);
  if (summary.skipped) return `${heading}  Skipped: there is nothing to load.\n`;
  const overview = {
    ...summary,
    ...shown,
    counts: shownCounts(summary),
    timeZone: datedIn(summary),
  };
  const more = summary.kind === "load" ? "plan --out FILE lists them all" : "the workbench shows them all";
  const blocks = [summary.replay ? loadLines(summary, 2 * loadsAtEachEnd) : [], factLines(planFacts(summary))];
  const closing = blocks.flatMap((rows) => (rows.length > 0 ? [[], ...rows.map((row) => line("  ", row))] : []));
  return heading + lines(summary.kind === "rename" ? [] : changesLines(overview, more, page)) + printed(closing, page);
}
