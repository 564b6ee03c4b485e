/** A row of the screen. Text gets in only through `printable`, so data can never reach the terminal as an escape. */

import { printable, printableLines } from "../text/cell.ts";
import { lines, type Page } from "./output.ts";
import type { Style } from "./style.ts";
import { isColour, type Tone, theme } from "./theme.ts";
import { fit, textWidth, wrap } from "./width.ts";

interface Span {
  readonly text: string;
  readonly width: number;
  readonly tones: readonly Tone[];
}

export type Line = readonly Span[];
export type Part = string | Line | false | undefined;

export interface Size {
  readonly width: number;
  readonly height: number;
}

function span(text: string, tones: readonly Tone[] = []): Span {
  return { text, width: textWidth(text), tones };
}

export function line(...parts: readonly Part[]): Line {
  const spans: Span[] = [];
  for (const part of parts) {
    if (!part) continue;
    if (typeof part === "string") spans.push(span(printable(part)));
    else for (const piece of part) spans.push(piece);
  }
  return spans;
}

export function toned(tone: Tone, ...parts: readonly Part[]): Line {
  return line(...parts).map((piece) => ({ ...piece, tones: [...piece.tones, tone] }));
}

export const bold = (...parts: readonly Part[]): Line => toned("bold", ...parts);
/** In place of any colour, which would hardly show once dimmed. */
export const dim = (...parts: readonly Part[]): Line =>
  line(...parts).map((piece) => ({ ...piece, tones: [...piece.tones.filter((tone) => !isColour(tone)), "dim"] }));
export const accent = (...parts: readonly Part[]): Line => toned("blue", ...parts);
export const good = (...parts: readonly Part[]): Line => toned("green", ...parts);
export const warning = (...parts: readonly Part[]): Line => toned("yellow", ...parts);
export const bad = (...parts: readonly Part[]): Line => toned("red", ...parts);

export const struck = (row: Line): Line => toned("strike", dim(row));

/** On the cursor's bar, where other colours would not read. */
export function highlighted(row: Line): Line {
  const keeps = (tone: Tone): boolean => !isColour(tone) && tone !== "dim";
  return row.map((piece) => {
    // A count's bar keeps its own colour: in the text's, it would look like a hole. So does a sparkline's cursor.
    if (/^[█-▏]+$/.test(piece.text)) return piece;
    const spark: Tone = piece.tones.includes("yellow") ? "yellow" : "dim";
    return { ...piece, tones: [...(/^[▁-▇]+$/.test(piece.text) ? [spark] : piece.tones.filter(keeps)), "selected"] };
  });
}

export function joined(parts: readonly Part[], separator: Part): Line {
  return parts.filter(Boolean).flatMap((part, index) => line(index > 0 && separator, part));
}

export function widthOf(part: Part): number {
  return line(part).reduce((sum, piece) => sum + piece.width, 0);
}

export function widest(parts: readonly Part[]): number {
  return parts.reduce((most: number, part) => Math.max(most, widthOf(part)), 0);
}

/** How many of the first parts fit on one row. */
export function countFitting(parts: readonly Part[], separator: Part, width: number): number {
  return parts.findLastIndex((_, index) => widthOf(joined(parts.slice(0, index + 1), separator)) <= width) + 1;
}

export function spaces(count: number): Line {
  return count > 0 ? [{ text: " ".repeat(count), width: count, tones: [] }] : [];
}

/** At most `width` cells, ending in … where it was cut. */
export function clip(part: Part, width: number): Line {
  const row = line(part);
  if (widthOf(row) <= width) return row;
  const kept: Span[] = [];
  let room = width;
  for (const piece of row) {
    if (piece.width >= room) return [...kept, span(fit(`${piece.text}……`, room), piece.tones)];
    kept.push(piece);
    room -= piece.width;
  }
  return kept;
}

/** Exactly `width` cells. */
export function padded(part: Part, width: number, align: "left" | "right" = "left"): Line {
  const row = clip(part, width);
  const rest = spaces(width - widthOf(row));
  return align === "left" ? [...row, ...rest] : [...rest, ...row];
}

/** One part at each end. The left one gives way. */
export function spread(left: Part, right: Part, width: number): Line {
  const end = clip(right, width);
  return line(padded(left, width - widthOf(end) - (end.length > 0 ? 1 : 0)), end.length > 0 && " ", end);
}

/** Both on one row if they fit, else one under the other. */
export function paired(left: Line, right: Line, width: number): Line[] {
  return widthOf(left) + widthOf(right) + 2 <= width ? [spread(left, right, width)] : [left, right];
}

/** Breaks a row at spaces, keeping its tones. */
export function wrapped(part: Part, width: number): Line[] {
  const rest = [...line(part)];
  return wrap(plainText(rest), Math.max(1, width)).map((text) => {
    const row: Span[] = [];
    for (let needed = text.length; needed > 0; ) {
      const piece = rest.shift();
      if (!piece) break;
      row.push(span(piece.text.slice(0, needed), piece.tones));
      if (piece.text.length > needed) rest.unshift({ ...piece, text: piece.text.slice(needed) });
      needed -= piece.text.length;
    }
    return row;
  });
}

/** Wrapped, with whatever does not fit in `rows` cut off. */
export function atMost(rows: number, part: Part, width: number): Line[] {
  const all = wrapped(part, width);
  return all.length <= rows ? all : [...all.slice(0, rows - 1), clip(all.slice(rows - 1).flat(), width)];
}

/** Text with line breaks of its own. */
export function paragraph(text: string, width: number): Line[] {
  return wrap(printableLines(text), Math.max(1, width)).map((row) => line(row));
}

/** Wrapped rows after a lead, such as a bullet, which only the first one shows. */
export function hanging(lead: Part, rows: readonly Line[]): Line[] {
  return rows.map((row, index) => line(index === 0 ? lead : spaces(widthOf(lead)), row));
}

export const factNameWidth = 10;

export const factName = (name: string): Line => dim(padded(name, factNameWidth));

/** A name and its value, or nothing where there is no value. */
export function fact(name: string, value: Part, width: number): Line[] {
  return value ? hanging(factName(name), wrapped(value, width - factNameWidth)) : [];
}

export function plainText(row: Line): string {
  return row.map((piece) => piece.text).join("");
}

export function paint(row: Line): string {
  return row.map(({ text, tones }) => tones.reduce((painted, tone) => theme[tone](painted), text)).join("");
}

/** In the style of a command's output. */
export function painted(row: Line, style: Style): string {
  const tint = (text: string, tone: Tone): string =>
    style[tone === "strike" ? "strikethrough" : tone === "selected" ? "inverse" : tone](text);
  return row.map(({ text, tones }) => tones.reduce(tint, text)).join("");
}

/** Nothing is cut, and no row ends in spaces. */
export function printed(rows: readonly Line[], { style }: Page): string {
  return lines(rows.map((row) => painted(row, style).trimEnd()));
}
