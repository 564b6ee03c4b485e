/** A table whose first columns stay put while the others scroll. */
import { listRow } from "./layout.ts";
import { bold, dim, type Line, line, type Part, padded, spaces, toned } from "./line.ts";

export interface GridColumn {
  readonly title: Part;
  readonly numeric: boolean;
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
}

const gap = 2;
const narrowest = 8;

function placeFrom(first: number, { count, pinned, wanted }: Columns, width: number, cap: number): Placed[] {
  const placed: Placed[] = [];
  let room = width;
  for (let column = pinned > 0 ? 0 : first; column < count; column = column + 1 === pinned ? first : column + 1) {
    const share = Math.max(3, Math.floor(width / 2 / pinned) - gap);
    const size = Math.min(wanted(column), column < pinned ? share : cap);
    if (room < Math.min(size, narrowest)) break;
    placed.push({ column, width: Math.min(size, room) });
    room -= size + gap;
  }
  return placed;
}

/** Scrolls from `previousFirst` no further than it takes to show the current column whole. */
export function placeColumns(columns: Columns, width: number, current: number, previousFirst: number): Placement {
  const { count, pinned, wanted } = columns;
  const cap = Math.max(narrowest, Math.floor(width * 0.42));
  const isWhole = (placed: readonly Placed[], column: number, most: number): boolean =>
    column < pinned || placed.some((one) => one.column === column && one.width >= Math.min(wanted(column), most));
  const uncut = placeFrom(pinned, columns, width, width);
  if (isWhole(uncut, count - 1, width + 1)) return { placed: uncut, first: pinned, hiddenBefore: 0, hiddenAfter: 0 };
  let first = Math.max(pinned, Math.min(previousFirst, current));
  while (first < current && !isWhole(placeFrom(first, columns, width, cap), current, cap)) first++;
  const placed = placeFrom(first, columns, width, cap);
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
