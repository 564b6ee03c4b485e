import type { Change, ChangeSet, ColumnChanges } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { formatCount } from "../text/count.ts";
import { bar } from "./bar.ts";
import { changeColumns, isCrowded } from "./change-table.ts";
import { countsText, type ShownCounts } from "./counts.ts";
import { Grid, type GridCell, gridLines, indented, inset, untitled } from "./grid.ts";
import { clip, type Line, line, painted, plainText } from "./line.ts";
import type { Page } from "./output.ts";
import { kindLine, totalChanges } from "./values.ts";
import { textWidth } from "./width.ts";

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

/** The preview's columns, less those at the end that do not fit. Where nothing is cut, a dozen that did not change. */
function sampleLines({ changes, changedColumns, sample, timeZone }: ChangesOverview, page: Page): string[] {
  const crowded = isCrowded(changedColumns, page.width);
  // The column that sums the changes up comes after the key, the time and the first value, and needs all the room left.
  const last = crowded ? changes.keyFields.length + (timeZone ? 3 : 2) : undefined;
  const all = changeColumns(changes, changedColumns, crowded, timeZone).slice(0, last);
  const columns = [untitled, ...all.map(({ title, numeric }) => ({ title: plainText(line(title)), right: numeric }))];
  const cell = (drawn: Line): GridCell => ({
    text: plainText(drawn),
    paint: (text) => painted(clip(drawn, textWidth(text)), page.style),
  });
  const room = Math.floor(page.width * 0.6);
  const rows = sample.map((change) => [kindLine(change.kind), ...all.map(({ draw }) => draw(change, room))].map(cell));
  const lastChanged = crowded ? all.length - 1 : all.findLastIndex(({ changed }) => changed !== undefined);
  const needed = Math.max(lastChanged + 2, changes.keyFields.length + 3);
  const isCramped = (count: number): boolean => {
    const grid = new Grid(columns.slice(0, count), rows, page);
    for (const row of rows) grid.row(row);
    return grid.overflows || (grid.cut && count > needed);
  };
  let count = Math.min(columns.length, needed + 12);
  while (count > 2 && isCramped(count)) count--;
  return gridLines(columns.slice(0, count), rows, page);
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
