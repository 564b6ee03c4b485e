import { displayCell, printable, printableLines } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import type { Cell, Field } from "../warehouse/warehouse.ts";
import { Grid, type GridCell, type GridColumn, gridLines } from "./grid.ts";
import { lines, type Page } from "./output.ts";
import type { RowList } from "./row-stream.ts";
import type { Style } from "./style.ts";
import { pad, textWidth } from "./width.ts";

/** One record below the other, with every value whole. `auto` does so where a table cannot fit. */
export type Expanded = "on" | "off" | "auto";

function valueCell(cell: Cell, style: Style): GridCell | string {
  return cell === null ? { text: displayCell(cell), paint: style.dim } : displayCell(cell);
}

export function fieldColumns(fields: readonly Field[]): GridColumn[] {
  return fields.map(({ name, numeric }) => ({ title: printable(name), right: numeric }));
}

export function rowListLines({ fields, rows }: RowList, page: Page): string[] {
  const cells = rows.map((row) => row.map((cell) => valueCell(cell, page.style)));
  return gridLines(fieldColumns(fields), cells, page);
}

/** A few rows in the columns that fit, where a grid can show the rest. */
export function digestLines({ fields, rows }: RowList, page: Page): string[] {
  const cells = rows.slice(0, 5).map((row) => row.map((cell) => valueCell(cell, page.style)));
  const columns = fieldColumns(fields).slice(0, page.width / 3);
  while (columns.length > 1 && new Grid(columns, cells, page).overflows) columns.pop();
  const hidden = fields.length - columns.length;
  const more = hidden > 0 ? [page.style.dim(`and ${counted(hidden, "more column")}`)] : [];
  return [...gridLines(columns, cells, page), ...more];
}

/** Whether the rows can be read in this many lines: as a table, or a single one as a record. */
export function fitsIn(height: number, { fields, rows }: RowList, page: Page): boolean {
  if (fields[0]?.name === "QUERY PLAN") return true;
  if (rows.length + 3 > height) return false;
  const cells = rows.map((row) => row.map((cell) => valueCell(cell, page.style)));
  return !new Grid(fieldColumns(fields), cells, page).overflows || (rows.length <= 1 && fields.length + 2 <= height);
}

/** Draws a result batch by batch. The first batch settles the widths. */
export class RowText {
  private count: number = 0;
  private grid: Grid | undefined;
  private asRecords: boolean = false;

  constructor(
    private readonly fields: readonly Field[],
    private readonly page: Page,
    private readonly expanded: Expanded,
  ) {}

  batch(rows: RowList["rows"]): string {
    const before = this.count;
    this.count += rows.length;
    const cells = rows.map((row) => row.map((cell) => valueCell(cell, this.page.style)));
    const isFirst = this.grid === undefined;
    // A single column, such as EXPLAIN's, has nothing to line up with, so it is never cut.
    const page = this.fields.length > 1 ? this.page : { width: Number.POSITIVE_INFINITY, style: this.page.style };
    const grid = this.grid ?? new Grid(fieldColumns(this.fields), cells, page);
    this.grid = grid;
    if (isFirst) this.asRecords = this.expanded === "on" || (this.expanded === "auto" && grid.overflows);
    if (this.asRecords) return lines(rows.flatMap((row, at) => this.record(row, before + at + 1)));
    if (this.fields[0]?.name === "QUERY PLAN") return lines(rows.map(([line]) => printableLines(line ?? "")));
    return lines([...(isFirst ? grid.header() : []), ...cells.map((row) => grid.row(row))]);
  }

  /** `whole` tells how to see values that were cut. */
  footer(count: string, whole: string): string {
    if (this.grid === undefined) return this.batch([]) + this.footer(count, whole);
    return lines([this.page.style.dim(`(${count}${this.grid.cut ? `; ${whole} shows long values whole` : ""})`)]);
  }

  private record(row: readonly Cell[], number: number): string[] {
    const { bold, dim } = this.page.style;
    const names = this.fields.map(({ name }) => printable(name));
    const width = Math.max(0, ...names.map(textWidth));
    const values = row.map((cell, at) => {
      const text = cell === null ? dim("NULL") : cell.includes("\n") ? printableLines(cell) : displayCell(cell);
      const bar = dim("│");
      return `${bold(pad(names[at] ?? "", width))} ${bar} ${text.replaceAll("\n", `\n${" ".repeat(width)} ${bar} `)}`;
    });
    return [dim(`─ ${number} `.padEnd(width + 12, "─")), ...values];
  }
}
