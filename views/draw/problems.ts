/** Problems on a screen, in the layout that the shell prints. */
import { clip, hanging, type Line, line, widthOf, wrapped } from "../../src/format/line.ts";
import { firstGuards } from "../../src/format/plan-json.ts";
import { problemText, type Weight } from "../../src/format/problem.ts";
import { styledLines } from "../../src/format/styled.ts";
import { formatStyle } from "../../src/format/theme.ts";
import type { Blocker, PlanSummary } from "../../src/history/index.ts";
import { forScreen } from "./screen-words.ts";

/** A problem, or with a weight something less. */
export type Remark = Omit<Blocker, "code"> & { readonly code?: string; readonly weight?: Weight };

export const noticeOf = (cause: string): Remark => ({ cause, fix: "", weight: "notice" });

/** Without their fix: the question that they lead to is the way past them. */
export function guardsOf({ guards }: PlanSummary): Remark[] {
  return firstGuards(guards.map(({ cause }) => cause)).map((cause) => ({ cause, fix: "", weight: "warning" }));
}

export function problemLines({ cause, fix, weight }: Remark, width: number): Line[] {
  const worded = { cause: forScreen(cause), fix: forScreen(fix) };
  const rows = styledLines(problemText(worded, { width, style: formatStyle }, weight).trimEnd());
  // A terminal would wrap a long word by itself, where a pane would cut it.
  return rows.flatMap((row) => {
    const [first = [], ...rest] = widthOf(row) > width ? wrapped(row, width - 2) : [row];
    return [first, ...hanging("  ", rest)];
  });
}

/** In at most `rows`, with … where it was cut. */
export function problemBrief(remark: Remark, width: number, rows: number): Line[] {
  const all = problemLines(remark, width);
  if (all.length <= rows) return all;
  return [...all.slice(0, rows - 1), clip(line(all[rows - 1], " …"), width)];
}

export function problemsLines(problems: readonly Remark[], width: number): Line[] {
  return problems.flatMap((problem, index) => [...(index > 0 ? [[]] : []), ...problemLines(problem, width)]);
}
