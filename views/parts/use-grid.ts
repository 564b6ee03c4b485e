import { useRef } from "react";
import type { Context } from "../../src/commands/context.ts";
import { centred, clamp, type Frame, pane } from "../../src/format/layout.ts";
import { dim, type Line, line, type Size, widest } from "../../src/format/line.ts";
import type { Refusal } from "../../src/refusal.ts";
import { formatCount } from "../../src/text/count.ts";
import { type GridColumn, gridLines, placeColumns } from "../draw/grid.ts";
import { bind, type Command } from "../keys/commands.ts";
import { useCached, useStateOf } from "../shell/hooks.ts";
import { useLoad } from "../shell/use-load.ts";
import { failureLines } from "./failure.ts";
import { cursorOver, usePosition } from "./use-cursor.ts";

export interface GridSettings<Row> {
  /** Undefined while it is being opened. */
  readonly source?: { page(context: Context, offset: number, limit: number): Promise<Row[]> };
  /** The cursor goes back to the top when this changes. */
  readonly subject: unknown;
  /** And to the first column when this does. */
  readonly table: unknown;
  /** The same rows are read again when this changes. */
  readonly version?: unknown;
  readonly count?: number;
  /** Finds the count where it is not known, for a jump to the last row. */
  countNow?(): Promise<number | undefined>;
  readonly columns: readonly GridColumn[];
  readonly pinned: number;
  readonly gutterWidth?: number;
  gutter?(row: Row): Line;
  cell(row: Row, column: number, width?: number): Line;
}

export interface Grid<Row> {
  readonly row?: Row;
  readonly column: number;
  /** The row under the cursor is on its way. */
  readonly waiting: boolean;
  /** Some rows of this source have arrived. */
  readonly isRead: boolean;
  readonly error?: Refusal;
  /** Known once the last row has been seen. */
  readonly count?: number;
  readonly commands: Command[];
  down(): void;
  /** `instead` is drawn when there are no rows. */
  draw(frame: Frame, size: Size, instead: { error?: Refusal; empty: readonly Line[] | false }): Line[];
}

/** Three of these are held, around the cursor, so scrolling rarely waits and memory never grows. */
const stretch = 100;

/** Any number of rows, of which only those near the cursor leave the warehouse. */
export function useGrid<Row>(settings: GridSettings<Row>): Grid<Row> {
  const { source, columns, pinned, cell, countNow, gutterWidth = 0, gutter = () => [] } = settings;
  const position = usePosition(settings.subject);
  const wanted = Math.min(position.index, Math.max(0, (settings.count ?? Number.POSITIVE_INFINITY) - 1));
  const offset = Math.max(0, Math.floor(wanted / stretch) - 1) * stretch;
  const loaded = useLoad(
    "Reading rows",
    source &&
      (async (context) => {
        const rows = await source.page(context, offset, 3 * stretch);
        return { source, version: settings.version, offset, rows };
      }),
    [source, offset, settings.version],
    { pinned: true },
  );
  const held = loaded.last?.source === source ? loaded.last : undefined;
  const rowAt = (index: number): Row | undefined => held?.rows[index - held.offset];
  const seen = held ? held.offset + held.rows.length : 0;
  const count = settings.count ?? (held && held.rows.length < 3 * stretch ? seen : undefined);
  async function toLast(): Promise<void> {
    const total = count ?? (await countNow?.());
    if (total !== undefined) position.set(Math.max(0, total - 1));
  }
  const cursor = cursorOver(position, count ?? Math.max(seen, wanted + 1), toLast);

  const [wantedColumn, setColumn] = useStateOf(settings.table, 0);
  const column = clamp(wantedColumn, 0, columns.length - 1);
  const first = useRef(0);
  const widthOfColumn = useCached(
    (index) => widest([columns[index]?.title, ...(held?.rows ?? []).map((row) => cell(row, index))]),
    [held, columns],
  );

  const row = rowAt(cursor.index);
  return {
    row,
    column,
    count,
    isRead: held !== undefined,
    error: loaded.error,
    waiting: loaded.loading && (row === undefined || held?.version !== settings.version),
    down: () => cursor.set(cursor.index + 1),
    commands: [
      ...cursor.commands,
      ...bind("move", { left: () => setColumn(Math.max(0, column - 1)), right: () => setColumn(column + 1) }),
    ],
    draw(frame, size, { error = loaded.error, empty }) {
      if (error) return pane(frame, size, (inner) => failureLines(error, inner.width));
      if (!held) return pane(frame, size, () => []);
      if (count === 0 && empty) return pane(frame, size, (inner) => centred(empty, inner));
      const room = size.width - 4 - gutterWidth;
      const placement = placeColumns(
        { count: columns.length, pinned, wanted: widthOfColumn, share: (index) => columns[index]?.share },
        room,
        column,
        first.current,
      );
      first.current = placement.first;
      const { placed, hiddenBefore, hiddenAfter } = placement;
      const sideways = line(
        hiddenBefore > 0 && `← ${hiddenBefore} more · `,
        hiddenAfter > 0 && `${hiddenAfter} more → · `,
      );
      const place =
        count === undefined ? `${formatCount(cursor.index + 1)} of ${formatCount(seen)}+` : cursor.text || "no rows";
      return pane({ ...frame, position: dim(sideways, place) }, size, ({ width, height }) => {
        const indexes = cursor.window(height - 1);
        const current = { row: indexes.indexOf(cursor.index), column };
        const view = { columns, placed, current, gutterWidth, gutter, cell, rows: indexes.map(rowAt) };
        return gridLines({ ...view, focused: frame.focused ?? false }, width);
      });
    },
  };
}
