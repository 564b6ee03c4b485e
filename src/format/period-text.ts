/** What the shell and the screen both show of the changes in a period. */
import { type Change, type Changes, type ChangesQuery, changeKinds } from "../history/index.ts";
import { formatTime } from "../text/time.ts";
import { changesLines } from "./changes-text.ts";
import { chartLines } from "./chart.ts";
import { bold, dim, joined, type Line, line, plainText, printed, type Size } from "./line.ts";
import { lines, type Page } from "./output.ts";
import { kindMarks } from "./style.ts";
import type { Tone } from "./theme.ts";
import { cellLine, totalChanges } from "./values.ts";

export function periodText({ from, to, timeZone }: Changes, { within }: ChangesQuery): string {
  return `${within?.label ?? `${formatTime(from, timeZone)} → ${formatTime(to, timeZone)}`} ${timeZone}`;
}

/** Empty where all changes are shown. */
export function narrowedLine({ column, where, equal = [], moving }: ChangesQuery): Line {
  const values = equal.map(({ column: name, value }) => line(`${name} = `, cellLine(value)));
  const moves = moving && "only what moved the trend";
  return joined([column !== undefined && `${column} changed`, ...values, where && `where ${where}`, moves], ", ");
}

/** For a page, whose reader must not take some changes for all. */
export function periodTitle(query: ChangesQuery): string | undefined {
  const narrowed = [query.within?.label, plainText(narrowedLine(query))].filter(Boolean);
  return narrowed.length > 0 ? `Changes (${narrowed.join(", ")})` : undefined;
}

/** A column for each step, stacked by kind. */
export function activityLines({ steps }: Pick<Changes, "steps">, size: Size, cursor?: number): Line[] {
  function tone(step: number, level: number): Tone {
    let reached = 0;
    const kind = changeKinds.find((one) => {
      reached += steps[step]?.counts[one] ?? 0;
      return reached > level;
    });
    return kindMarks[kind ?? changeKinds.findLast((one) => steps[step]?.counts[one]) ?? "updated"].colour;
  }
  const values = steps.map(({ counts }) => totalChanges(counts));
  return chartLines({ values, labels: steps.map(({ label }) => label), cursor, tone }, size);
}

/** For the shell: when the changes happened, then what a diff shows, with the oldest changes as the sample. */
export function periodReport(found: Changes, query: ChangesQuery, sample: readonly Change[], page: Page): string {
  const narrowed = narrowedLine(query);
  const heading = joined([bold(found.target), dim(periodText(found, query)), narrowed.length > 0 && narrowed], "   ");
  const size = { width: Math.min(page.width, 110) - 3, height: 6 };
  const chart = found.steps.length > 1 ? [dim(`changes each ${found.every}`), ...activityLines(found, size)] : [];
  const above = chart.length > 0 ? [[], ...chart.map((row) => line("  ", row)), []] : [];
  const overview = { ...found, counts: { ...found.counts, unchanged: undefined }, sample };
  return printed([heading, ...above], page) + lines(changesLines(overview, "--csv or --out FILE lists them all", page));
}
