import { beside, clamp, filled, pane, textPane } from "../../src/format/layout.ts";
import {
  accent,
  atMost,
  bold,
  clip,
  dim,
  good,
  highlighted,
  joined,
  type Line,
  line,
  padded,
  type Size,
  spread,
  toned,
  warning,
  widest,
  widthOf,
} from "../../src/format/line.ts";
import { changedColumns, timelineChart } from "../../src/format/time-bar.ts";
import { timelineHeading, versionBlocks } from "../../src/format/version-lines.ts";
import type { Timeline } from "../../src/history/index.ts";
import type { Problem } from "../../src/refusal.ts";
import { type FormState, suggestions } from "../dialogs/form-state.ts";
import { problemBrief } from "../draw/problems.ts";
import { fieldLines } from "../parts/text-field.ts";
import { FIRST_VALUE } from "./version-form.ts";

export interface CorrectView {
  readonly before: Timeline;
  /** The version that is being edited. */
  readonly index: number;
  readonly form: FormState;
  /** What the last text that could be read would leave. */
  readonly after: Timeline | undefined;
  readonly problem: Problem | undefined;
  /** The version that the edited one becomes. */
  readonly current: number;
}

function isEdited({ fields, editors }: FormState, at: number): boolean {
  return editors[at]?.text !== fields[at]?.value;
}

/** The columns to draw under each bar: the one being typed in, those edited, then those that change most. */
function lanesOf({ before, form }: CorrectView, most: number): string[] {
  const edited = before.columns.filter((_, at) => isEdited(form, at + FIRST_VALUE));
  const busiest = changedColumns(before).map((at) => before.columns[at]);
  const names = [before.columns[form.focus - FIRST_VALUE], ...edited, ...busiest];
  return [...new Set(names.filter((name) => name !== undefined))].slice(0, most);
}

function chartLines(view: CorrectView, width: number, most: number): Line[] {
  const changed = lanesOf(view, most);
  // The chart has a lane for each column that a version counts as changed.
  const withLanes = (timeline: Timeline): Timeline => ({
    ...timeline,
    versions: timeline.versions.map((version) => ({ ...version, changed })),
  });
  const sides = { before: withLanes(view.before), after: withLanes(view.after ?? view.before) };
  const [, , , ...old] = timelineChart({ shown: sides.before, sides, current: -1 }, width, most);
  const shown = { shown: sides.after, sides, current: view.current };
  const [axis = [], before = [], after = [], ...lanes] = timelineChart(shown, width, most);
  return [
    axis,
    before,
    ...filled(
      old.map((row) => dim(row)),
      most,
    ),
    after,
    ...lanes,
  ];
}

function fieldRows({ form }: CorrectView, { width, height }: Size): Line[] {
  const { fields, editors, focus, selected } = form;
  const labelWidth = Math.min(widest(fields.map(({ label }) => label)), Math.floor(width / 3));
  const top = clamp(focus - Math.floor(height / 2), 0, fields.length - height);
  return editors.slice(top, top + height).map((editor, row) => {
    const at = top + row;
    const { label, value, placeholder } = fields[at] ?? {};
    const isFocused = at === focus;
    const isOwn = at >= FIRST_VALUE && at < fields.length - 1;
    const edited = at < fields.length - 1 && isEdited(form, at);
    const was = edited && line(dim("was "), warning(clip(value || placeholder, Math.floor(width / 3))), " ");
    const room = width - labelWidth - 5 - widthOf(was);
    const [typed = []] = fieldLines(editor, { width: room, height: 1 }, isFocused && !selected);
    const empty = isFocused ? line(toned("inverse", placeholder?.[0]), dim(placeholder?.slice(1))) : dim(placeholder);
    const text = editor.text === "" ? empty : isFocused && selected ? highlighted(typed) : edited ? good(typed) : typed;
    const name = padded(label, labelWidth);
    const lead = isFocused ? line(accent("▸ "), bold(name)) : line("  ", isOwn ? name : accent(name));
    return spread(line(lead, "  ", text), was, width);
  });
}

/** The versions as they would be, with the edited one in view. */
function outcomeRows({ before, after, current }: CorrectView, { width, height }: Size): Line[] {
  const shown = after ?? before;
  // A row that the plan rewrites bears the number of a run that is not in the ledger yet.
  const versions = shown.versions.map((version) => ({ ...version, runId: null }));
  const blocks = versionBlocks({ ...shown, versions }, width, before).map(({ rows, gap }) =>
    gap ? [...rows, gap] : rows,
  );
  const [above, own] = [blocks.slice(0, Math.max(0, current)).flat().length, blocks[current]?.length ?? 0];
  const rows = blocks.flat();
  return rows.slice(clamp(above - Math.max(0, Math.floor((height - own) / 2)), 0, rows.length - height));
}

function statusLines({ form, problem }: CorrectView, width: number): Line[] {
  const offered = suggestions(form).slice(0, 12);
  if (offered.length > 0)
    return [
      joined(
        offered.map((text) => accent(text)),
        "  ",
      ),
    ];
  if (problem) return problemBrief(problem, width, 2);
  return atMost(2, dim(form.fields[form.focus]?.help), width);
}

/** The bars before and after, the form, and the versions that it would leave. */
export function correctLines(view: CorrectView, { width, height }: Size): Line[] {
  const { before, after, form, index } = view;
  const most = Math.min(clamp(Math.floor(height / 12), 1, 3), before.columns.length);
  const chart = textPane({}, { width, height: 5 + 2 * most }, (inner) => chartLines(view, inner.width, most));
  const room = height - chart.length - 3;
  // The bars tell the outcome too, so on a short screen the form comes first.
  const spare = Math.max(room - form.fields.length - 2, room >= 20 ? 8 : 0);
  const formHeight = spare < 4 ? room : room - spare;
  const isWide = width >= 150;
  const frame = {
    title: `Version ${index + 1} of ${before.versions.length}`,
    position: !isWide && formHeight - 2 < form.fields.length && `${form.focus + 1} of ${form.fields.length}`,
    focused: true,
  };
  const formPane = (size: Size): Line[] => pane(frame, size, (inner) => fieldRows(view, inner));
  const outcome = (size: Size): Line[] =>
    textPane({ title: after ? "Versions after" : "Versions" }, size, (inner) => outcomeRows(view, inner));
  const left = Math.floor(width * 0.4);
  const middle = isWide
    ? beside(formPane({ width: left, height: room }), outcome({ width: width - left, height: room }))
    : [...formPane({ width, height: formHeight }), ...outcome({ width, height: room - formHeight })];
  const status = statusLines(view, width - 2).map((row) => line(" ", row));
  return [timelineHeading(after ?? before, width), ...chart, ...middle, ...status];
}
