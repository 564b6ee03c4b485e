/** A table whose first columns stay put while the others scroll. */
import { listRow } from "../../src/format/layout.ts";
import { bold, dim, type Line, line, type Part, padded, spaces, toned } from "../../src/format/line.ts";

export interface GridColumn {
  readonly title: Part;
  readonly numeric: boolean;
  /** The most of the grid's width that it may take while others are hidden. */
  readonly share?: number;
}

export interface Placed {
  readonly column: number;
  readonly width: number;
}

export interface Placement {
  readonly placed: readonly Placed[];
  /** The first column after the pinned ones that shows. */
  readonly first: number;
  readonly hiddenBefore: number;
  readonly hiddenAfter: number;
}

export interface Columns {
  readonly count: number;
  readonly pinned: number;
  /** The width that would show all of a column's values. */
  wanted(column: number): number;
  share(column: number): number | undefined;
}

const gap = 2;
const narrowest = 8;

/** How wide a column is drawn when some are hidden. The pinned ones leave at least half for the rest. */
function cutWidth({ pinned, wanted, share }: Columns, column: number, width: number): number {
  const most = column < pinned ? width / 2 / pinned - gap : Math.max(narrowest, width * (share(column) ?? 0.4));
  return Math.min(wanted(column), Math.max(3, Math.floor(most)));
}

function placeFrom(
  first: number,
  { count, pinned }: Columns,
  width: number,
  size: (column: number) => number,
): Placed[] {
  const placed: Placed[] = [];
  let room = width;
  for (let column = pinned > 0 ? 0 : first; column < count; column = column + 1 === pinned ? first : column + 1) {
    if (room < Math.min(size(column), narrowest)) break;
    placed.push({ column, width: Math.min(size(column), room) });
    room -= size(column) + gap;
  }
  return placed;
}

/** Scrolls from `previousFirst` no further than it takes to show the current column. */
export function placeColumns(columns: Columns, width: number, current: number, previousFirst: number): Placement {
  const { count, pinned, wanted } = columns;
  const cut = (column: number): number => cutWidth(columns, column, width);
  const shows = (column: number, first: number, size: typeof cut): boolean =>
    placeFrom(first, columns, width, size).some((one) => one.column === column && one.width === size(column));
  const size = shows(count - 1, pinned, wanted) ? wanted : cut;
  let first = size === wanted ? pinned : Math.max(pinned, Math.min(previousFirst, current));
  while (first < current && !shows(current, first, size)) first++;
  const placed = placeFrom(first, columns, width, size);
  return { placed, first, hiddenBefore: first - pinned, hiddenAfter: count - 1 - (placed.at(-1)?.column ?? 0) };
}

export interface GridView<Row> {
  readonly columns: readonly GridColumn[];
  readonly placed: readonly Placed[];
  /** Those on screen. A row that is still loading is undefined. */
  readonly rows: readonly (Row | undefined)[];
  readonly current: { readonly row: number; readonly column: number };
  readonly focused: boolean;
  readonly gutterWidth: number;
  gutter(row: Row): Line;
  cell(row: Row, column: number, width: number): Line;
}

export function gridLines<Row>(view: GridView<Row>, width: number): Line[] {
  const { columns, placed, current, focused } = view;
  const across = (cell: (place: Placed) => Line, marked: boolean): Line =>
    placed.flatMap((place, index) => {
      const content = cell(place);
      const shown = marked && place.column === current.column ? toned("underline", content) : content;
      const align = columns[place.column]?.numeric ? "right" : "left";
      return line(index > 0 && spaces(gap), padded(shown, place.width, align));
    });
  const header = across(({ column }) => bold(columns[column]?.title), focused);
  const body = view.rows.map((row, index) => {
    const isCurrent = index === current.row;
    const cells = row && across((place) => view.cell(row, place.column, place.width), isCurrent && focused);
    const content = row ? line(padded(view.gutter(row), view.gutterWidth), cells) : dim(" …");
    return listRow(content, width, isCurrent && focused);
  });
  return [line(spaces(view.gutterWidth + 1), header), ...body];
}
