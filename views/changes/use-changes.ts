import { useWindowSize } from "ink";
import { useState } from "react";
import type { ChangesReport, Exportable } from "../../src/commands/export.ts";
import {
  changeCell,
  changeColumns,
  changeGutter,
  changeRecord,
  changeTitle,
  isCrowded,
} from "../../src/format/change-table.ts";
import { beside, clamp, textPane } from "../../src/format/layout.ts";
import { bad, bold, dim, type Line, line, plainText, type Size } from "../../src/format/line.ts";
import { recordLines } from "../../src/format/record.ts";
import { totalChanges } from "../../src/format/values.ts";
import type { Change, ChangeFilter, ChangeSet } from "../../src/history/index.ts";
import type { Refusal } from "../../src/refusal.ts";
import { formatCount } from "../../src/text/count.ts";
import { askExport } from "../dialogs/export.ts";
import { showRecord } from "../dialogs/show.ts";
import { bind, type Command, unhinted } from "../keys/commands.ts";
import { paneCommands } from "../parts/use-cursor.ts";
import { useGrid } from "../parts/use-grid.ts";
import { useDerived, useShell } from "../shell/hooks.ts";
import { useLoad } from "../shell/use-load.ts";
import { askKeyFilter, chooseFilter, filterLine, isFiltered, type Tally } from "./filters.ts";
import { type ChangePane, useColumns } from "./use-columns.ts";

export interface ChangeSubject extends Tally {
  readonly set: ChangeSet;
  readonly target: string;
  /** What the changes are of, which a page tells. */
  readonly exported?: ChangesReport;
  /** The changes have times of their own, to be shown in this zone. */
  readonly datedIn?: string;
  /** Differs whenever the changes have been staged anew. */
  readonly generation: unknown;
  /** Differs whenever keys have been left out or taken back. */
  readonly version?: unknown;
}

export interface ChangeBrowser {
  /** Under the grid's cursor, while the grid has the keys. */
  readonly change?: Change;
  /** The grid has the keys, and not one of the column panes. */
  readonly inGrid: boolean;
  /** The changes that are shown, or that the cursor in the column panes is on. */
  readonly scope: ChangeFilter;
  /** The changed column that the cursor is on, in any pane. */
  readonly column?: string;
  readonly commands: Command[];
  readonly waiting: boolean;
  readonly error?: Refusal;
  down(): void;
  show(filter: ChangeFilter): void;
  draw(size: Size, empty: readonly Line[]): Line[];
}

/** With more changes than this, a column's values are counted only when asked for. */
const countedUnasked = 200_000;
const none: readonly never[] = [];

/** Of the pane that shows the selected change whole, where there is room for one. */
function sideWidth(width: number): number {
  return width >= 170 ? clamp(Math.floor(width * 0.27), 48, 70) : 0;
}

/** Every change of a plan, an undo, a run or a diff. */
export function useChanges(
  subject: ChangeSubject | undefined,
  openTimeline: (change: Change) => unknown,
): ChangeBrowser {
  const shell = useShell();
  const { set, generation } = subject ?? {};
  const [filter, setFilter] = useState<ChangeFilter>({});
  const [wantedFocus, setFocus] = useState<ChangePane>("grid");
  // As first planned: leaving keys out must not move columns about.
  const changed = useDerived(() => subject?.changedColumns ?? none, [set, generation]);
  const focus = changed.length > 0 ? wantedFocus : "grid";
  const list = useLoad(
    "Sorting the changes",
    set && ((context) => set.list(context, filter)),
    [set, filter, generation],
    { pinned: true },
  );
  const terminal = useWindowSize();
  const isTall = terminal.rows >= 34;
  const gridWidth = terminal.columns - sideWidth(terminal.columns);
  const crowded = isCrowded(changed, gridWidth);
  const isTight = subject?.datedIn !== undefined && gridWidth < 100;
  const columns = useDerived(
    () => (set ? changeColumns(set, changed, crowded, subject?.datedIn, { column: filter.column, isTight }) : none),
    [set, changed, crowded, filter.column, isTight],
  );
  const grid = useGrid<Change>({
    source: list.value,
    count: list.value?.count,
    subject: filter,
    table: set,
    version: subject?.version,
    columns,
    pinned: set?.keyFields.length ?? 0,
    gutterWidth: 3,
    gutter: changeGutter,
    cell: (change, column, width) => changeCell(change, columns[column], width),
  });
  const tallied = useDerived(() => {
    const counts = new Map(subject?.changedColumns.map(({ column, count }) => [column, count]));
    return changed.map(({ column }) => ({ column, count: counts.get(column) ?? 0 }));
  }, [changed, subject?.changedColumns]);
  const isFew = subject !== undefined && totalChanges(subject.counts) <= countedUnasked;
  const panes = useColumns(set, tallied, focus, { generation, read: isFew || focus !== "grid" });

  const change = focus === "grid" ? grid.row : undefined;

  function show(next: ChangeFilter | undefined): void {
    if (!next) return;
    setFilter(next);
    setFocus("grid");
  }
  const toGrid = (): void => setFocus("grid");
  const noChange =
    focus === "grid" ? "There is no change under the cursor." : "That needs one change. Esc goes back to them.";
  const nothing = !isFiltered(filter) && list.value?.count === 0 && "There are no changes.";
  const inView = ({ exported, set: all }: ChangeSubject): Exportable =>
    exported ? { ...exported, filter, filterText: plainText(filterLine(filter)) } : all.rows(filter);
  const commands = subject && [
    ...bind("changes", {
      choose: focus !== "grid" && (() => show(panes.filter)),
      clear: focus === "grid" ? isFiltered(filter) && (() => show({})) : { run: toGrid, hint: "back" },
      columns:
        changed.length === 0
          ? "No column of an existing key changed."
          : focus === "grid"
            ? () => setFocus(changed.length > 1 ? "columns" : "pairs")
            : unhinted(toGrid),
      timeline: change ? () => openTimeline(change) : noChange,
      filter: nothing || (async () => show(await chooseFilter(shell, subject, filter))),
      export: nothing || (() => askExport(shell, `${subject.target} changes`, inView(subject))),
      details: change
        ? () => showRecord(shell, changeTitle(subject.set, change, subject.datedIn), changeRecord(subject.set, change))
        : noChange,
      search: nothing || (async () => show(await askKeyFilter(shell, filter))),
      copy: change ? () => shell.copy(columns[grid.column]?.value(change) ?? "", "the value") : noChange,
    }),
    ...(focus === "grid" ? grid.commands : panes.commands),
    ...bind("move", focus === "grid" ? {} : { left: () => setFocus("columns"), right: () => setFocus("pairs") }),
    ...paneCommands<ChangePane>(changed.length > 0 ? ["grid", "columns", "pairs"] : [], focus, setFocus),
  ];

  function drawGrid({ width, height }: Size, empty: readonly Line[]): Line[] {
    const side = list.value?.count === 0 ? 0 : sideWidth(width);
    const narrowed = isFiltered(filter);
    const frame = {
      title: line("Changes", narrowed && line(dim(" · "), filterLine(filter))),
      focused: focus === "grid",
      aside: Boolean(subject?.leftOut) && bold(bad(`✗ ${formatCount(subject?.leftOut ?? 0)} left out`)),
    };
    const instead = { error: list.error, empty: narrowed ? [dim("No change matches. Esc shows them all.")] : empty };
    const rows = grid.draw(frame, { width: width - side, height }, instead);
    const { row } = grid;
    const record = (inner: Size): Line[] =>
      set && row ? recordLines(changeRecord(set, row).slice(0, inner.height), inner.width) : [];
    return side === 0
      ? rows
      : beside(
          rows,
          textPane({ title: set && row && changeTitle(set, row, subject?.datedIn) }, { width: side, height }, record),
        );
  }

  return {
    change,
    inGrid: focus === "grid",
    scope: (focus !== "grid" && panes.filter) || filter,
    commands: commands ?? [],
    waiting: focus === "grid" ? list.loading || grid.waiting : panes.waiting,
    error: list.error ?? grid.error ?? panes.error,
    column: focus === "grid" ? columns[grid.column]?.changed : panes.filter?.column,
    down: grid.down,
    show,
    draw({ width, height }, empty) {
      if (changed.length === 0 || (height < 9 && focus === "grid")) return drawGrid({ width, height }, empty);
      if (!isTall && focus !== "grid") return panes.draw({ width, height });
      const above = isTall
        ? panes.draw({ width, height: Math.min(panes.height, Math.floor(height / 3)) })
        : panes.digest(width - 2).map((row) => line(" ", row));
      return [...above, ...drawGrid({ width, height: height - above.length }, empty)];
    },
  };
}
