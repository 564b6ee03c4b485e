/** Blocks of rows: framed, side by side, centred. */
import {
  accent,
  bold,
  clip,
  dim,
  highlighted,
  type Line,
  line,
  type Part,
  padded,
  type Size,
  spaces,
  widest,
  widthOf,
} from "./line.ts";

export interface Frame {
  readonly title?: Part;
  /** At the right of the top edge. */
  readonly aside?: Part;
  /** At the right of the bottom edge. */
  readonly position?: Part;
  readonly focused?: boolean;
  /** No edges at the sides, which would come along when its text is selected with the mouse. */
  readonly open?: boolean;
}

/** The focused pane has a heavy edge, which shows without colour too. */
const edges = {
  plain: { top: ["╭", "╮"], bottom: ["╰", "╯"], across: "─", down: "│" },
  open: { top: ["─", "─"], bottom: ["─", "─"], across: "─", down: " " },
  focused: { top: ["┏", "┓"], bottom: ["┗", "┛"], across: "━", down: "┃" },
} as const;

/** Exactly `height` rows. */
export function filled(rows: readonly Line[], height: number): Line[] {
  return Array.from({ length: Math.max(0, height) }, (_, index) => rows[index] ?? []);
}

/** A framed block of exactly this size. */
export function pane(frame: Frame, { width, height }: Size, content: (inner: Size) => readonly Line[]): Line[] {
  const edge = edges[frame.open ? "open" : frame.focused ? "focused" : "plain"];
  const tint = frame.focused ? accent : dim;
  function rule(corners: readonly string[], left: Part, right: Part): Line {
    const start = left ? line(" ", clip(left, width - 6), " ") : [];
    const room = width - 7 - widthOf(start);
    const end = right && room > 8 ? line(" ", clip(right, room), " ") : [];
    const between = edge.across.repeat(Math.max(0, width - 4 - widthOf(start) - widthOf(end)));
    return line(tint(corners[0], edge.across), start, tint(between), end, tint(edge.across, corners[1]));
  }
  const inner = { width: Math.max(0, width - 2), height: Math.max(0, height - 2) };
  const side = tint(edge.down);
  return [
    rule(edge.top, frame.title && bold(frame.title), frame.aside),
    ...filled(content(inner), inner.height).map((row) => line(side, padded(row, inner.width), side)),
    rule(edge.bottom, undefined, frame.position && dim(frame.position)),
  ].slice(0, Math.max(0, height));
}

/** A pane whose text keeps a cell away from the edges. */
export function textPane(frame: Frame, size: Size, content: (inner: Size) => readonly Line[]): Line[] {
  return pane(frame, size, (inner) => content({ ...inner, width: inner.width - 2 }).map((row) => line(" ", row)));
}

/** Blocks whose rows are all of one width, as a pane's are. */
export function beside(...blocks: readonly (readonly Line[])[]): Line[] {
  const height = Math.max(...blocks.map((block) => block.length));
  return Array.from({ length: height }, (_, index) => blocks.flatMap((block) => block[index] ?? []));
}

export function centred(rows: readonly Line[], { width, height }: Size): Line[] {
  const margin = spaces(Math.floor((width - widest(rows)) / 2));
  return [...filled([], Math.floor((height - rows.length) / 2)), ...rows.map((row) => line(margin, row))];
}

/** A row of a list, with the cursor's mark and, in the focused pane, its bar. */
export function listRow(content: Part, width: number, current: boolean, focused: boolean = true): Line {
  if (!current) return line(" ", clip(content, width - 1));
  return focused ? highlighted(padded(line("▸", content), width)) : bold(accent("▸"), clip(content, width - 1));
}

/** Rows of cells, each column as wide as its widest cell. */
export function aligned(rows: readonly (readonly Part[])[], rightAligned: readonly number[] = []): Line[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((cells) => cells[column])));
  return rows.map((cells) =>
    cells.flatMap((cell, column) => {
      const width = widths[column] ?? 0;
      if (rightAligned.includes(column)) return line(padded(cell, width, "right"), width > 0 && "  ");
      return column === cells.length - 1 ? line(cell) : line(padded(cell, width), width > 0 && "  ");
    }),
  );
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
