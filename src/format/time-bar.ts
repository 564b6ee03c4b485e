/** Versions and gaps drawn to scale, and under them the values of each column that changed. */

import type { Timeline, Version } from "../history/index.ts";
import { formatTime } from "../text/time.ts";
import { accent, bad, bold, clip, dim, type Line, line, padded, spaces, toned, widthOf } from "./line.ts";
import { cellLine } from "./values.ts";

/** The cell at which each boundary lies. An open end, `null`, is the last cell. */
export interface Scale {
  readonly times: readonly string[];
  cell(time: string | null): number;
}

/** Enough for a short value. */
const newestWidth = 10;

/**
 * To scale, except that a moment too short to see still gets a cell or two, as far as there is room. The time since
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
  const least = Math.min(2, Math.floor(last / Math.max(1, times.length)));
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

/** The dates of as many boundaries as fit. */
export function axisLine(scale: Scale, zone: string): Line {
  const width = scale.cell(null) + 1;
  const isShort = rank(scale.times.at(-1) ?? "") - rank(scale.times[0] ?? "") < 86_400_000;
  let row: Line = [];
  for (const [index, time] of scale.times.entries()) {
    const text = formatTime(time, zone);
    const label = !isShort ? text.slice(0, 10) : index > 0 ? text.slice(11) || text : text;
    const at = scale.cell(time);
    const isFree = index === 0 || at >= widthOf(row) + 2;
    if (isFree && at + label.length + 4 <= width) row = line(padded(row, at), label);
  }
  return dim(padded(row, width - 3), "now");
}

/** One column's values, each as long as it held. */
export function laneLine({ versions }: Timeline, column: number, scale: Scale, current: number): Line {
  const holds = (index: number): boolean =>
    versions[index - 1]?.to === versions[index]?.from &&
    versions[index - 1]?.values[column] === versions[index]?.values[column];
  let row: Line = [];
  for (const [index, version] of versions.entries()) {
    if (holds(index)) continue;
    let end = index;
    while (end + 1 < versions.length && holds(end + 1)) end++;
    const start = scale.cell(version.from);
    const to = versions[end]?.to ?? null;
    const room = scale.cell(to) - start - (to === null ? 0 : 1);
    if (room < 0 || start < widthOf(row)) continue;
    const value = clip(cellLine(version.values[column]), room);
    const isCurrent = index <= current && current <= end;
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
