/** How definitions stand, in the words that `yore status` and the board share. */

import type { Standing, Subject } from "../commands/status.ts";
import type { Run } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import { redactPasswords } from "../text/redact.ts";
import { timeAgo } from "../text/time.ts";
import { countColumns } from "./count-columns.ts";
import { Grid, type GridCell, untitled } from "./grid.ts";
import { lines, type Page } from "./output.ts";
import { countsJson } from "./plan-json.ts";
import { problemJson, problemText } from "./problem.ts";

export interface StatusLine extends Subject, Standing {
  readonly lastRun?: Run;
}

/** In order of need for attention. The sign carries the meaning where there is no colour. */
export const standingMarks = {
  blocked: { sign: "✗", colour: "red" },
  guarded: { sign: "!", colour: "yellow" },
  pending: { sign: "●", colour: "blue" },
  current: { sign: "✓", colour: "green" },
} as const;

export function markOf({ status, summary }: Standing): keyof typeof standingMarks {
  return status === "pending" && summary?.guards.length ? "guarded" : status;
}

/** What the counts do not say. */
export function remarkOf({ definition }: Subject, { status, summary, problems }: Standing): string {
  const [first] = [...problems, ...(summary?.guards ?? [])];
  if (first) {
    const cause = redactPasswords(first.cause.split("\n")[0] ?? "");
    // The file's name goes, and a guard's sentence is cut down to its point, for which a row has room.
    return cause
      .replace(/^\S+\.ya?ml(:\d+)?: |^This load |; max_\w+ is .*/g, "")
      .replace(/[\d,]+ of [\d,]+ live keys \((\d+%)\)$/, "$1");
  }
  if (!definition) return "only read: it has no source";
  if (summary?.skipped) return "nothing to load";
  if (status === "current") return "up to date";
  const added = summary?.newColumns.filter(({ action }) => action === "add") ?? [];
  return summary?.createsTarget ? "first load" : added.length > 0 ? `adds ${counted(added.length, "column")}` : "";
}

/** `24 histories · 6 pending · 1 blocked` */
export function tallyParts(total: number, standings: readonly Standing[]): string[] {
  const some = (["pending", "blocked"] as const).flatMap((wanted) => {
    const { length } = standings.filter(({ status }) => status === wanted);
    return length > 0 ? `${formatCount(length)} ${wanted}` : [];
  });
  const calm = total > 0 && some.length === 0 && standings.length === total ? ["all up to date"] : [];
  return [counted(total, "history", "histories"), ...some, ...calm];
}

export function lastRunText(run: Run | undefined): string {
  return run ? `#${run.run} ${timeAgo(run.recordedAt)}` : "never";
}

export function statusText(all: readonly StatusLine[], page: Page): string {
  const { style } = page;
  const tally = countColumns(
    all.flatMap(({ summary }) => summary?.counts ?? []),
    style,
  );
  const rows = all.map((one, at): (GridCell | string)[] => {
    const { name, history, status, summary, lastRun } = one;
    const mark = markOf(one);
    const { sign, colour } = standingMarks[mark];
    const isInList = [all[at - 1], all[at + 1]].some((other) => other?.name === name);
    return [
      { text: sign, paint: style[colour] },
      printable(isInList ? `${name} › ${history?.target}` : name),
      { text: history ? lastRunText(lastRun) : "", paint: style.dim },
      ...(summary && status === "pending" ? tally.cells(summary.counts) : tally.columns.map(() => "")),
      {
        text: printable(remarkOf(one, one)),
        paint: mark === "blocked" || mark === "guarded" ? style[colour] : style.dim,
      },
    ];
  });
  const columns = [untitled, { title: "name" }, { title: "last run" }, ...tally.columns, untitled];
  const grid = new Grid(columns, rows, page);
  const table = [...grid.header(), ...rows.map((row) => grid.row(row))];
  // A cause that the table had to cut is of no use.
  const causes = (grid.cut ? all : []).flatMap((one) =>
    one.problems.length > 0 ? problemText({ cause: `${one.name}: ${remarkOf(one, one)}`, fix: "" }, page) : [],
  );
  const tallied = tallyParts(all.length, all).join(style.dim(" · "));
  return [lines(table), causes.join(""), lines([tallied])].filter(Boolean).join("\n");
}

const noCounts = { inserted: 0, updated: 0, deleted: 0, inplace: 0, unchanged: 0 };

export function statusJson({ name, history, status, summary, problems, lastRun }: StatusLine): object {
  return {
    name,
    target: summary?.target ?? history?.target ?? null,
    status,
    ...countsJson(summary?.counts ?? noCounts),
    source: summary?.source ?? null,
    last_run: lastRun?.run ?? null,
    last_run_at: lastRun?.recordedAt ?? null,
    errors: problems.map(problemJson),
    guards: (summary?.guards ?? []).map(problemJson),
    missing_rights: (summary?.missingRights ?? []).map(problemJson),
  };
}
