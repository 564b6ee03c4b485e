/** Versions and gaps drawn to scale, and under them the values of each column that changed. */

import type { Timeline, Version } from "../history/index.ts";
import { formatTime } from "../text/time.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { pathChanges } from "./json-paths.ts";
import { clamp } from "./layout.ts";
import {
  accent,
  bad,
  bold,
  clip,
  dim,
  type Line,
  line,
  type Part,
  padded,
  spaces,
  toned,
  widest,
  widthOf,
} from "./line.ts";
import { cellLine } from "./values.ts";

/** The cell at which each boundary lies. An open end, `null`, is the last cell. */
export interface Scale {
  readonly times: readonly string[];
  cell(time: string | null): number;
}

/** Enough for a short value. */
const newestWidth = 10;

/**
 * To scale, except that a version too short to read gets a few cells, as far as there is room. The time since
 * the last boundary gets more, since the version that a plan has only just opened is the one to read.
 */
export function scaleOf(timelines: readonly Timeline[], width: number): Scale {
  const all = timelines.flatMap(({ versions }) =>
    versions.flatMap(({ from, to }) => (to === null ? [from] : [from, to])),
  );
  const times = [...new Set(all)].sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
  const known = times.map(Date.parse).filter(Number.isFinite);
  const start = known[0] ?? 0;
  const end = Math.max(Date.parse(timelines[0]?.now ?? ""), known.at(-1) ?? 0, start + 1);
  const last = width - 1;
  const share = Math.floor(last / Math.max(1, times.length));
  const least = Math.min(share, clamp(Math.floor(share / 2), 2, 7));
  const lastBoundary = last - Math.max(least, Math.min(newestWidth, Math.floor(last / (times.length + 1))));
  const cells = new Map<string, number>();
  let previous = -least;
  for (const [index, time] of times.entries()) {
    const exact = Math.round(((rank(time) - start) / (end - start)) * last);
    const latest = lastBoundary - least * (times.length - 1 - index);
    previous = Math.max(0, Math.min(Math.max(exact, previous + least), latest));
    cells.set(time, previous);
  }
  return { times, cell: (time) => (time === null ? last : (cells.get(time) ?? last)) };
}

/** Another tool's first version may start at -infinity. */
function rank(time: string): number {
  const parsed = Date.parse(time);
  return Number.isNaN(parsed) ? (time.startsWith("-") ? Number.MIN_SAFE_INTEGER : Number.MAX_SAFE_INTEGER) : parsed;
}

export function barLine({ versions }: Timeline, scale: Scale, current?: number): Line {
  const last = scale.cell(null);
  const first = versions[0] ? scale.cell(versions[0].from) : last + 1;
  const cells = Array.from({ length: last + 1 }, (_, at): Line => (at < first || at % 2 === 1 ? line(" ") : bad("·")));
  const draw = ({ from, to }: Version, index: number): void => {
    const [start, end] = [scale.cell(from), scale.cell(to)];
    const tint = index === current ? accent : line;
    cells.fill(tint(index === current ? "█" : "━"), start, end);
    if (end > start || index !== current) cells[start] = tint(versions[index - 1]?.to === from ? "┿" : "┝");
    else cells[start] = tint("█");
    if (versions[index + 1]?.from !== to) cells[end] = to === null ? tint("▶") : bad("┥");
  };
  for (const [index, version] of versions.entries()) if (index !== current) draw(version, index);
  const selected = current === undefined ? undefined : versions[current];
  if (selected && current !== undefined) draw(selected, current);
  return cells.flat();
}

/** The dates of as many boundaries as fit, each with its cell. */
export function axisLabels(scale: Scale, zone: string): { at: number; label: string }[] {
  const isShort = rank(scale.times.at(-1) ?? "") - rank(scale.times[0] ?? "") < 86_400_000;
  let free = 0;
  return scale.times.flatMap((time, index) => {
    const at = scale.cell(time);
    if (at < free) return [];
    const text = formatTime(time, zone);
    const label = !isShort ? text.slice(0, 10) : index > 0 ? text.slice(11) || text : text;
    if (at + label.length + 3 > scale.cell(null)) return [];
    free = at + label.length + 2;
    return [{ at, label }];
  });
}

function axisLine(scale: Scale, zone: string): Line {
  const row = axisLabels(scale, zone).reduce((left: Line, { at, label }) => line(padded(left, at), label), []);
  return dim(padded(row, scale.cell(null) - 2), "now");
}

/** A value that a column kept from version `first` to version `last`. */
interface Held extends Pick<Version, "from" | "to"> {
  readonly cell: Cell;
  readonly first: number;
  readonly last: number;
}

export function heldValues({ versions }: Timeline, column: number): Held[] {
  const all: Held[] = [];
  for (const [index, { from, to, values }] of versions.entries()) {
    const [cell, earlier] = [values[column] ?? null, all.at(-1)];
    if (earlier?.to === from && earlier.cell === cell) all[all.length - 1] = { ...earlier, to, last: index };
    else all.push({ from, to, cell, first: index, last: index });
  }
  return all;
}

export function laneLine(timeline: Timeline, column: number, scale: Scale, current: number): Line {
  let row: Line = [];
  for (const { from, to, cell, first, last } of heldValues(timeline, column)) {
    const start = scale.cell(from);
    const room = scale.cell(to) - start - (to === null ? 0 : 1);
    if (room < 0 || start < widthOf(row)) continue;
    const value = clip(cellLine(cell), room);
    const isCurrent = first <= current && current <= last;
    const rest = "╌".repeat(Math.max(0, room - widthOf(value) - 1));
    const text = line(isCurrent ? bold(value) : value, room > widthOf(value) && " ", dim(rest));
    row = line(row, spaces(start - widthOf(row)), toned(isCurrent ? "blue" : "dim", "│"), text);
  }
  return row;
}

/** The indexes of the columns that ever changed, those that did so most often first. */
export function changedColumns({ columns, versions }: Timeline): number[] {
  const counts = columns.map((name) => versions.filter(({ changed }) => changed.includes(name)).length);
  return [...columns.keys()].filter((index) => counts[index]).sort((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0));
}

/** A JSON column as the paths that changed in it, where those tell all: a lane has no room for a document. */
export function byPaths(timeline: Timeline): Timeline {
  const { versions } = timeline;
  const lanes = timeline.columns.flatMap((name, at) => {
    const cells = versions.map(({ values }) => values[at] ?? null);
    const whole = { name, cells, changed: versions.map(({ changed }) => changed.includes(name)) };
    const steps = cells.map((cell, index) =>
      index === 0 || cell === cells[index - 1] ? [] : pathChanges(name, cells[index - 1] ?? null, cell),
    );
    const paths = [...new Set(steps.flatMap((changes) => changes?.map(({ path }) => path) ?? []))];
    const isNested = (path: string): boolean => paths.some((other) => other !== path && other.startsWith(path));
    const isTold = paths.length > 0 && paths.length <= 20 && !steps.includes(undefined) && !paths.some(isNested);
    if (!isTold || !whole.changed.includes(true)) return whole;
    return paths.map((path) => {
      const own = steps.map((changes) => changes?.find((change) => change.path === path));
      let held = own.find(Boolean)?.old ?? null;
      const values = own.map((change) => {
        held = change?.new ?? held;
        return held;
      });
      return { name: path, cells: values, changed: own.map(Boolean) };
    });
  });
  return {
    ...timeline,
    columns: lanes.map(({ name }) => name),
    versions: versions.map((version, index) => ({
      ...version,
      values: lanes.map(({ cells }) => cells[index] ?? null),
      changed: lanes.filter(({ changed }) => changed[index]).map(({ name }) => name),
    })),
  };
}

export interface ChartView {
  /** The one whose versions are listed. */
  readonly shown: Timeline;
  /** Of a plan. */
  readonly sides?: { readonly before: Timeline; readonly after: Timeline };
  readonly current: number;
}

export function timelineChart({ shown, sides, current }: ChartView, width: number, mostLanes: number): Line[] {
  const laned = byPaths(shown);
  const lanes = changedColumns(laned).slice(0, mostLanes);
  const labelWidth = clamp(widest(lanes.map((column) => laned.columns[column])), sides ? 8 : 0, Math.floor(width / 6));
  const labelled = (label: Part, row: Line): Line => line(padded(label, labelWidth), labelWidth > 0 && " ", row);
  const scale = scaleOf(sides ? [sides.before, sides.after] : [shown], width - labelWidth - Math.sign(labelWidth));
  const sideLine = (name: string, timeline: Timeline): Line =>
    timeline === shown
      ? labelled(bold(accent("▸ "), name), barLine(timeline, scale, current))
      : labelled(dim(`  ${name}`), dim(barLine(timeline, scale)));
  return [
    labelled("", axisLine(scale, shown.timeZone)),
    ...(sides
      ? [sideLine("before", sides.before), sideLine("after", sides.after)]
      : [labelled("", barLine(shown, scale, current))]),
    ...lanes.map((column) => labelled(dim(laned.columns[column]), laneLine(laned, column, scale, current))),
  ];
}
