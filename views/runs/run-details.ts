import { clamp } from "../../src/format/layout.ts";
import {
  accent,
  bold,
  dim,
  fact,
  type Line,
  line,
  type Part,
  padded,
  type Size,
  spaces,
  toned,
  warning,
} from "../../src/format/line.ts";
import { datedText, rowCountsText, shownCounts } from "../../src/format/receipt.ts";
import { runKindText, usualMost } from "../../src/format/runs-text.ts";
import { kindMarks } from "../../src/format/style.ts";
import { countsFact, totalChanges } from "../../src/format/values.ts";
import { type ChangeKind, type Counts, changeKinds, type Run } from "../../src/history/index.ts";
import { counted, formatCount } from "../../src/text/count.ts";
import { formatTime } from "../../src/text/time.ts";
import { yamlLines } from "../draw/yaml.ts";

export function runDetails(run: Run, zone: string, width: number): Line[] {
  const row = (name: string, value: Part): Line[] => fact(name, value, width);
  const { note, dated, plannedBy } = run.details;
  return [
    ...row("Kind", runKindText(run)),
    ...row("Note", note),
    ...row("Status", run.status !== "applied" && warning(run.status)),
    ...row("Time", `${formatTime(run.at, zone)}${run.until ? ` until ${formatTime(run.until, zone)}` : ""} ${zone}`),
    ...row("Dated", dated && datedText(dated, zone)),
    ...row("Planned", plannedBy && `by ${plannedBy}`),
    ...row("Recorded", `${formatTime(run.recordedAt, zone)} by ${run.recordedBy}`),
    ...row("Source", run.source),
    ...row("Run id", run.runId ?? undefined),
    ...countsFact(shownCounts(run), width),
    ...row("Left out", run.leftOut > 0 && counted(run.leftOut, "key")),
    ...row("Where", run.where ?? undefined),
    ...row("Rows", rowCountsText(run.rows)),
    [],
    ...yamlLines(run.definition, width),
  ];
}

/** The kind of the nth change, with the kinds stacked in their usual order. */
function kindAt(counts: Counts, nth: number): ChangeKind {
  const upTo = (last: number): number => changeKinds.slice(0, last + 1).reduce((sum, kind) => sum + counts[kind], 0);
  return changeKinds.find((_, index) => upTo(index) > Math.min(nth, totalChanges(counts) - 1)) ?? "updated";
}

/**
 * A bar for each run, oldest on the left, with its kinds of change stacked. A first load dwarfs the
 * rest, so a bar that is far above all others is cut off, and marked.
 */
export function chartLines(newestFirst: readonly Run[], current: number, { width, height }: Size): Line[] {
  const labelWidth = formatCount(Math.max(0, ...newestFirst.map(({ counts }) => totalChanges(counts)))).length + 1;
  const step = clamp(Math.floor((width - labelWidth) / newestFirst.length), 1, 4);
  const fits = Math.max(1, Math.floor((width - labelWidth) / step));
  const skipped = Math.max(0, current - fits + 1);
  const runs = newestFirst.slice(skipped, skipped + fits).toReversed();
  const [largest, usual] = [Math.max(1, ...runs.map(({ counts }) => totalChanges(counts))), usualMost(runs)];
  const top = usual > 0 && largest > 4 * usual ? usual : largest;
  const thickness = Math.max(1, step - 1);
  const levels = height - 1;
  const rows = Array.from({ length: levels }, (_, row) => {
    const bars = runs.map(({ counts, status }) => {
      const total = totalChanges(counts);
      const eighths = clamp(Math.ceil((total / top) * levels * 8) - (levels - 1 - row) * 8, 0, 8);
      const mark = (total > top && row === 0 ? "▲" : " ▁▂▃▄▅▆▇█".charAt(eighths)).repeat(thickness);
      const filledTo = (levels - 1 - row + eighths / 16) / levels;
      const kind = kindAt(counts, filledTo * Math.max(top, total));
      return line(toned(status === "undone" ? "dim" : kindMarks[kind].colour, mark), spaces(step - thickness));
    });
    return line(
      dim(padded(row === 0 ? `${formatCount(top)} ` : row === levels - 1 ? "0 " : "", labelWidth, "right")),
      ...bars,
    );
  });
  const at = labelWidth + (runs.length - 1 - (current - skipped)) * step;
  const label = `#${newestFirst[current]?.run}`;
  const pointer = accent("▔".repeat(thickness));
  const foot =
    at + thickness + label.length < width
      ? line(spaces(at), pointer, " ", bold(label))
      : line(spaces(at - label.length - 1), bold(label), " ", pointer);
  return [...rows, foot];
}
