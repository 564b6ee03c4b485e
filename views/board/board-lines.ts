import { bar } from "../../src/format/bar.ts";
import { kindsIn } from "../../src/format/counts.ts";
import { clamp } from "../../src/format/layout.ts";
import {
  accent,
  atMost,
  bold,
  dim,
  joined,
  type Line,
  line,
  type Part,
  padded,
  toned,
  widest,
  wrapped,
} from "../../src/format/line.ts";
import { isUsual } from "../../src/format/runs-text.ts";
import { lastRunText, markOf, remarkOf, standingMarks, tallyParts } from "../../src/format/status-text.ts";
import { kindMarks } from "../../src/format/style.ts";
import { countsLines, kindLine, totalChanges } from "../../src/format/values.ts";
import type { ChangeKind, Run } from "../../src/history/index.ts";
import { formatCount } from "../../src/text/count.ts";
import { formatDuration } from "../../src/text/time.ts";
import { elsewhere } from "../browse/items.ts";
import { guardsOf, noticeOf, problemLines } from "../draw/problems.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";
import type { Row } from "./survey.ts";

/** Keys changed by each of the last runs and, in colour, by the pending load: one that is out of line stands out. */
function sparkline(runs: readonly Run[], pending: number | undefined, width: number): Line {
  const loads = runs.filter((run) => run.kind === "load" && isUsual(run));
  const past = loads
    .slice(0, width - Number(pending !== undefined))
    .map(({ counts }) => totalChanges(counts))
    .reverse();
  if (past.length === 0) return [];
  const most = Math.max(1, pending ?? 0, ...past);
  const block = (count: number): string => "▁▂▃▄▅▆▇".charAt(Math.ceil((count / most) * 6));
  return line(dim(past.map(block).join("")), pending !== undefined && accent(block(pending)));
}

/** Why a row has no standing to show, if so. */
function waitingLine({ item, standing, held, planningSince }: Row): Line | undefined {
  const elapsed = planningSince === undefined ? 0 : performance.now() - planningSince;
  if (elapsed > 1000) return accent(`planning… ${formatDuration(elapsed)}`);
  if (standing) return undefined;
  if (item.group === elsewhere) return dim("not in this warehouse");
  if (held) return line(dim(`${held} · `), hintLine(bindings.board.plan, "plans it"));
  return planningSince === undefined ? dim("not planned yet") : accent("planning…");
}

export interface Table {
  readonly header: Line;
  row(row: Row, marked: boolean): Line;
}

/** Room for `would delete 81%`, or a year of runs. */
const remarkWidth = 16;

/** The columns are measured over all rows, so that they hold still while the list scrolls. */
export function boardTable(rows: readonly Row[], width: number): Table {
  const all = rows.flatMap(({ standing }) => standing?.summary?.counts ?? []);
  // On a narrow screen the counts matter more.
  const runWidth = width < 64 ? 0 : 2 + widest(["#1 just now", ...rows.map(({ runs }) => lastRunText(runs?.[0]))]);
  const longestName = widest(rows.map(({ item }) => item.name));
  const countColumns = (spelled: boolean): { kind: ChangeKind; title: Line; width: number }[] =>
    kindsIn(all).map((kind) => {
      const title = kindLine(kind, spelled ? ` ${kindMarks[kind].word}` : "");
      return {
        kind,
        title,
        width: 2 + widest([title, "000", formatCount(Math.max(0, ...all.map((counts) => counts[kind])))]),
      };
    });
  const widthOfAll = (some: readonly { width: number }[]): number =>
    some.reduce((sum, column) => sum + column.width, 0);
  // The headings give up their words, which the pane below has too, before a name or a remark is cut.
  const columns = countColumns(6 + longestName + runWidth + widthOfAll(countColumns(true)) + remarkWidth <= width);
  const countsWidth = widthOfAll(columns);
  const nameWidth = 2 + clamp(longestName, 8, Math.floor((width - countsWidth - runWidth) * 0.55));
  const restWidth = width - 4 - nameWidth - runWidth;
  const lead = (signs: Part, name: Part, run: Part): Line =>
    line(padded(signs, 4), padded(name, nameWidth - 2), "  ", padded(run, runWidth));

  function rest(row: Row): Line {
    const { item, standing, runs = [] } = row;
    const waiting = waitingLine(row);
    if (waiting || !standing) return line("  ", waiting);
    const [mark, remark] = [markOf(standing), remarkOf(item, standing)];
    const room = restWidth - countsWidth - 2;
    const said = mark === "blocked" || mark === "guarded" ? toned(standingMarks[mark].colour, remark) : dim(remark);
    const counts = standing.status === "pending" ? standing.summary?.counts : undefined;
    if (mark === "blocked" || !item.definition) return line("  ", said);
    const spark = sparkline(runs, counts && totalChanges(counts), Math.min(room, 24));
    if (!counts) return line("  ", padded(said, countsWidth), spark);
    const cells = columns.flatMap(({ kind, width: cell }) => {
      const text = formatCount(counts[kind]);
      return padded(counts[kind] > 0 ? toned(kindMarks[kind].colour, text) : dim("·"), cell, "right");
    });
    return line(row.held ? dim(cells) : cells, "  ", remark ? said : spark);
  }
  return {
    header: line(
      lead("", dim("name"), dim("last run")),
      columns.flatMap(({ title, width: cell }) => padded(title, cell, "right")),
    ),
    row(row, marked) {
      const { item, standing, runs } = row;
      const mark = standing && standingMarks[markOf(standing)];
      const signs = line(marked ? bold(accent("■")) : " ", " ", mark && toned(mark.colour, mark.sign));
      const name = standing && standing.status !== "current" ? bold(item.name) : item.name;
      return line(lead(signs, name, runs && dim(lastRunText(runs[0]))), rest(row));
    },
  };
}

/** `24 histories · 6 pending · 1 blocked` */
export function tallyLine(rows: readonly Row[]): Line {
  const here = rows.filter(({ item }) => item.group !== elsewhere);
  const [total, ...some] = tallyParts(
    here.length,
    here.flatMap(({ standing }) => standing ?? []),
  );
  const tone = (text: string): Line =>
    toned(text.endsWith("blocked") ? "red" : text.endsWith("pending") ? "blue" : "green", text);
  return joined([dim(total), ...some.map(tone)], dim(" · "));
}

/** `stage.customer → dwh.customer_history` */
export function routeLine({ item, standing }: Row): Line {
  const source = standing?.summary?.source ?? (item.definition?.source.kind === "table" && item.definition.source.name);
  return line(source && line(source, accent(" → ")), item.history?.target ?? item.name);
}

/** The selected row in full, the most pressing first, and then the comment at the head of its definition. */
export function detailLines(row: Row, width: number, roomy: boolean): Line[] {
  const about = commentLine(row.item.draft.yaml);
  return [...standingLines(row, width, roomy), ...(about ? [[], ...atMost(roomy ? 8 : 4, about, width)] : [])];
}

/** What stands between backticks is something to type. */
function commentLine(yaml: string): Line | undefined {
  const comment = /^(#.*\r?\n)*/.exec(yaml)?.[0].replace(/^# ?(yaml-language-server:.*)?/gm, "");
  const parts = comment?.replace(/\s+/g, " ").trim().split("`") ?? [];
  return parts.some(Boolean) ? line(...parts.map((text, at) => (at % 2 ? bold(accent(text)) : text))) : undefined;
}

function standingLines(row: Row, width: number, roomy: boolean): Line[] {
  const { item, standing, held } = row;
  if (!standing) {
    const text =
      item.group === elsewhere
        ? "Neither its source nor its target is in this warehouse."
        : held && `It is not planned until you ask: ${held}. Enter previews it, and P plans it for the board.`;
    return wrapped(dim(text), width);
  }
  const { summary, problems } = standing;
  if (problems.length > 0) return problems.flatMap((problem) => problemLines(problem, width));
  if (!summary) return wrapped(dim("It has no source, so it is only read. Press d to give it one."), width);
  const most = summary.changedColumns[0]?.count ?? 1;
  const nameWidth = widest(summary.changedColumns.map(({ column }) => column));
  const columns = summary.changedColumns.map(({ column, count }) =>
    line(
      roomy ? padded(column, nameWidth) : column,
      " ",
      accent(bar(count, most, roomy ? 16 : 6)),
      ` ${formatCount(count)}`,
    ),
  );
  return [
    ...guardsOf(summary).flatMap((guard) => problemLines(guard, width)),
    ...countsLines(summary.counts, width),
    ...(roomy ? [[], ...columns.slice(0, 12)] : columns.length > 0 ? atMost(1, joined(columns, "   "), width) : []),
    ...summary.notices.flatMap((notice) => problemLines(noticeOf(notice), width)),
    ...(summary.createsTarget ? wrapped(dim("Nothing is loaded yet. The first load creates the target."), width) : []),
  ];
}
