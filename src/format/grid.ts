import type { Page } from "./output.ts";
import { pad, textWidth } from "./width.ts";

/** Plain, printable text, and how to colour it once it has been cut and padded. */
export interface GridCell {
  readonly text: string;
  paint?(text: string): string;
}

export interface GridColumn {
  readonly title: string;
  readonly right?: boolean;
}

export type GridRow = readonly (GridCell | string)[];

const gap = "  ";
/** A column is not squeezed below this to make a table fit. */
const narrowest = 16;
/** Where nothing is cut, one long value does not widen its whole column past this. */
const widest = 80;

const textOf = (cell: GridCell | string | undefined): string => (typeof cell === "object" ? cell.text : (cell ?? ""));
const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Columns measured once, from some of their rows, so that any number of rows can follow. */
export class Grid {
  /** Even with its long columns squeezed, it is wider than the page. */
  readonly overflows: boolean;
  /** A value that was drawn had to be cut. */
  cut: boolean = false;
  private readonly widths: number[];
  /** Only the columns that were squeezed are cut. In the others, a longer value further down pushes its row along. */
  private readonly limits: number[];

  constructor(
    private readonly columns: readonly GridColumn[],
    sample: readonly GridRow[],
    private readonly page: Page,
  ) {
    const natural = columns.map(({ title }, at) =>
      sample.reduce((most, row) => Math.max(most, textWidth(textOf(row[at]))), textWidth(title)),
    );
    const room = page.width - 1 - gap.length * (columns.length - 1);
    const capped = (cap: number): number[] => natural.map((width) => Math.min(width, cap));
    let cap = Number.isFinite(room) ? room : widest;
    while (cap > narrowest && sum(capped(cap)) > room) cap--;
    this.widths = capped(cap);
    this.overflows = sum(this.widths) > room;
    this.limits = natural.map((width) => (Number.isFinite(room) && width > cap ? cap : Number.POSITIVE_INFINITY));
  }

  header(): string[] {
    const { bold, dim } = this.page.style;
    const titles = this.row(this.columns.map(({ title }) => ({ text: title, paint: bold })));
    const rules = this.widths.map((width, at) => (this.columns[at]?.title ? "─" : " ").repeat(width));
    return [titles, dim(rules.join(gap).trimEnd())];
  }

  row(cells: GridRow): string {
    return this.columns
      .map(({ right }, at) => {
        const cell = cells[at];
        const needed = textWidth(textOf(cell));
        const limit = this.limits[at] ?? needed;
        if (needed > limit) this.cut = true;
        const shown = needed > limit ? pad(textOf(cell), limit) : textOf(cell);
        const spaces = " ".repeat(Math.max(0, (this.widths[at] ?? 0) - needed));
        const painted = typeof cell === "object" && cell.paint ? cell.paint(shown) : shown;
        return right ? spaces + painted : painted + spaces;
      })
      .join(gap)
      .trimEnd();
  }
}

/** A whole small table. Columns with no titles at all get no header. */
export function gridLines(columns: readonly GridColumn[], rows: readonly GridRow[], page: Page): string[] {
  const grid = new Grid(columns, rows, page);
  return [...(columns.some(({ title }) => title !== "") ? grid.header() : []), ...rows.map((row) => grid.row(row))];
}

export const untitled: GridColumn = { title: "" };

export function indented(texts: readonly string[]): string[] {
  return texts.map((text) => (text === "" ? "" : `  ${text}`));
}

/** The page that is left for `indented` lines. */
export function inset({ width, style }: Page): Page {
  return { width: width - 2, style };
}
