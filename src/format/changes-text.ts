import type { Change, ChangeSet, ColumnChanges } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { formatCount } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { bar } from "./bar.ts";
import { countsText, type ShownCounts } from "./counts.ts";
import { Grid, type GridCell, type GridRow, gridLines, indented, inset, untitled } from "./grid.ts";
import { plainText } from "./line.ts";
import type { Page } from "./output.ts";
import { fieldColumns, valueCell } from "./row-text.ts";
import { kindMarks } from "./style.ts";
import { changeLine, totalChanges } from "./values.ts";

const mostColumns = 10;

/** The changes of a plan or a diff. */
export interface ChangesOverview {
  readonly counts: ShownCounts;
  readonly changedColumns: readonly ColumnChanges[];
  readonly changes: Pick<ChangeSet, "keyFields" | "valueFields">;
  readonly sample: readonly Change[];
  /** Given when the changes have several times, which are then shown. */
  readonly timeZone?: string;
}

function columnBars(changed: readonly ColumnChanges[], page: Page): string[] {
  const largest = changed[0]?.count ?? 0;
  const rows = changed
    .slice(0, mostColumns)
    .map(({ column, count }) => [
      printable(column),
      formatCount(count),
      { text: bar(count, largest, 20), paint: page.style.yellow },
    ]);
  const more = changed.length > mostColumns ? [page.style.dim(`and ${changed.length - mostColumns} more columns`)] : [];
  return [...gridLines([untitled, { title: "", right: true }, untitled], rows, page), ...more];
}

function changeCell(change: Change, name: string, at: number, { width, style }: Page): GridCell {
  const [before, after] = [change.old?.[at] ?? null, change.new?.[at] ?? null];
  if (!change.old || !change.new) return valueCell(change.new ? after : before, style);
  if (!change.changed.includes(name)) return valueCell(after, style);
  return {
    text: plainText(changeLine(before, after, Math.floor(width * 0.6))),
    paint: style[kindMarks[change.kind].colour],
  };
}

function sampleLines({ changes, sample, timeZone }: ChangesOverview, page: Page): string[] {
  const { keyFields, valueFields } = changes;
  const changed = new Set(sample.flatMap((change) => (change.old && change.new ? change.changed : [])));
  const all = valueFields.map((field, at) => ({ ...field, at }));
  const byInterest = [...all.filter(({ name }) => changed.has(name)), ...all.filter(({ name }) => !changed.has(name))];
  function table(count: number): { grid: Grid; rows: GridRow[] } {
    const shown = byInterest.slice(0, count).sort((a, b) => a.at - b.at);
    const rows = sample.map((change) => [
      { text: kindMarks[change.kind].sign, paint: page.style[kindMarks[change.kind].colour] },
      ...(timeZone ? [formatTime(change.at, timeZone)] : []),
      ...change.key.map((cell) => valueCell(cell, page.style)),
      ...shown.map(({ name, at }) => changeCell(change, name, at, page)),
    ]);
    const columns = [untitled, ...(timeZone ? [{ title: "at" }] : []), ...fieldColumns([...keyFields, ...shown])];
    const grid = new Grid(columns, rows, page);
    return { grid, rows };
  }
  // Columns that did not change make way first, and before any that did is cut.
  let count = Math.min(all.length, Math.max(changed.size, 12));
  const isCramped = ({ grid, rows }: ReturnType<typeof table>): boolean => {
    for (const row of rows) grid.row(row);
    return grid.overflows || (grid.cut && count > Math.max(changed.size, 2));
  };
  while (count > 1 && isCramped(table(count))) count--;
  const { grid, rows } = table(count);
  return [...grid.header(), ...rows.map((row) => grid.row(row))];
}

/** The counts, a bar for each changed column, and the sample as old → new. `more` says how to reach the rest. */
export function changesLines(overview: ChangesOverview, more: string, page: Page): string[] {
  const { counts, changedColumns, sample } = overview;
  const total = totalChanges(counts);
  const rest = total > sample.length ? [page.style.dim(`and ${formatCount(total - sample.length)} more; ${more}`)] : [];
  return indented([
    countsText(counts, page.style),
    ...(changedColumns.length > 0 ? ["", ...columnBars(changedColumns, inset(page))] : []),
    ...(sample.length > 0 ? ["", ...sampleLines(overview, inset(page)), ...rest] : []),
  ]);
}
