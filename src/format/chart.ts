/** Numbers over time, drawn with block characters. */
import { formatCount } from "../text/count.ts";
import { clamp } from "./layout.ts";
import { accent, bold, dim, type Line, line, padded, type Size, spaces, spread, toned, widest } from "./line.ts";
import type { Tone } from "./theme.ts";

const BLOCKS = " ▁▂▃▄▅▆▇█";

/** An exact decimal with its thousands marked. */
export function formatDecimal(text: string): string {
  return text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Where `count` steps go in `width` cells. With too many, a slot shows one of its steps: the cursor's if it has it. */
function slotsFor(
  count: number,
  width: number,
  widestSlot: number,
  cursor?: number,
): { steps: number[]; size: number } {
  const slots = Math.min(count, Math.max(2, width));
  const stretch = slots > 1 ? (count - 1) / (slots - 1) : 1;
  const steps = Array.from({ length: slots }, (_, slot) => Math.round(slot * stretch));
  if (cursor !== undefined) steps[Math.round(cursor / stretch)] = cursor;
  return { steps, size: clamp(Math.floor(width / count), 1, widestSlot) };
}

function rangeOf(values: readonly number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/** One row, from the series' own lowest to its highest. Zero is a dot. */
export function sparkline(values: readonly number[], width: number, cursor?: number): Line {
  const [low, high] = rangeOf(values);
  const { steps, size } = slotsFor(values.length, width, 3, cursor);
  return steps.flatMap((step) => {
    const value = values[step] ?? 0;
    const mark =
      value === 0 ? "·" : BLOCKS.charAt(high === low ? 4 : 1 + Math.round(((value - low) / (high - low)) * 6));
    return toned(step === cursor ? "yellow" : "blue", mark.repeat(size));
  });
}

export interface Chart {
  readonly values: readonly number[];
  readonly labels: readonly string[];
  readonly cursor?: number;
  /** Where all values lie near the highest, the axis starts near the lowest, so that their moves show. */
  readonly zoom?: boolean;
  /** The colour of a column at a level. */
  tone?(step: number, level: number): Tone;
}

/** Columns, between an axis of values and a row of times. */
export function chartLines({ values, labels, cursor, zoom, tone }: Chart, { width, height }: Size): Line[] {
  const [low, high] = rangeOf(values);
  const isZoomed = zoom && low > high * 0.75 && low < high;
  const unit = 10 ** Math.floor(Math.log10(high - low));
  const floor = isZoomed ? Math.max(0, Math.floor((low - (high - low) / 4) / unit) * unit) : Math.min(0, low);
  const [top = "", bottom = ""] = [high, floor].map((value) =>
    Math.abs(value) >= 1000 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(4))),
  );
  const margin = widest([top, bottom]);
  const { steps, size } = slotsFor(values.length, width - margin - 2, 12, cursor);
  const thickness = Math.max(1, size - 1);
  const levels = Math.max(1, height - 1);
  const perLevel = (high - floor || 1) / levels;
  const rows = Array.from({ length: levels }, (_, row) => {
    const below = levels - 1 - row;
    const columns = steps.map((step) => {
      const eighths = clamp(Math.ceil((((values[step] ?? 0) - floor) / perLevel) * 8 - 1e-9) - below * 8, 0, 8);
      const colour = tone?.(step, floor + (below + eighths / 16) * perLevel) ?? (step === cursor ? "yellow" : "blue");
      return line(toned(colour, BLOCKS.charAt(eighths).repeat(thickness)), spaces(size - thickness));
    });
    const label = row === 0 ? top : below === 0 ? bottom : "";
    return line(dim(padded(label, margin, "right"), label ? " ┤" : " │"), ...columns);
  });
  const span = steps.length * size - (size - thickness);
  const at = cursor === undefined ? undefined : steps.indexOf(cursor) * size + Math.floor((thickness - 1) / 2);
  return [...rows, line(spaces(margin + 2), timeAxis(labels, span, cursor, at))];
}

/** The first and the last label, as far as the cursor's leaves room for them. `at` is the cursor's cell. */
function timeAxis(labels: readonly string[], span: number, cursor?: number, at?: number): Line {
  const [first = "", last = ""] = [labels[0], labels.length > 1 ? labels.at(-1) : ""];
  if (at === undefined) return spread(dim(first), dim(last), Math.max(span, first.length + last.length + 2));
  const label = labels[cursor ?? 0] ?? "";
  const isFlipped = at + label.length + 2 > span && at > label.length;
  const start = isFlipped ? at - label.length - 1 : at;
  const rest = span - start - label.length - 2;
  return line(
    padded(start > first.length + 1 && dim(first), start),
    isFlipped ? line(bold(label), accent(" ▲")) : line(accent("▲ "), bold(label)),
    rest > last.length + 1 && padded(dim(last), rest, "right"),
  );
}
