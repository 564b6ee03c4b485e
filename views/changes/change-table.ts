/** How a set of changes becomes a grid and a record. */

import { kindMarks } from "../../src/format/style.ts";
import { formatTime } from "../../src/format/time.ts";
import type { Change, ChangeSet, ColumnChanges } from "../../src/history/changes/change.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import type { GridColumn } from "../draw/grid.ts";
import { bad, dim, type Line, line, toned, warning } from "../draw/line.ts";
import type { RecordField } from "../draw/record.ts";
import { cellLine, changeLine, kindLine } from "../draw/values.ts";

export interface ChangeColumn extends GridColumn {
  value(change: Change): Cell;
  draw(change: Change, width?: number): Line;
}

function valueIn(change: Change, index: number): Cell {
  return (change.new ?? change.old)?.[index] ?? null;
}

function tinted(change: Change, cell: Line): Line {
  const isWholeRow = change.kind === "inserted" || change.kind === "deleted";
  return isWholeRow ? toned(kindMarks[change.kind].colour, cell) : cell;
}

/**
 * The key; the time, where changes have several; the first value, which tends to name the row; then the columns
 * that changed, commonest first, so that they show without scrolling; then the rest.
 */
export function changeColumns(set: ChangeSet, changed: readonly ColumnChanges[], datedIn?: string): ChangeColumn[] {
  const plain = (title: string, numeric: boolean, value: ChangeColumn["value"]): ChangeColumn => ({
    title,
    numeric,
    value,
    draw: (change) => tinted(change, cellLine(value(change))),
  });
  const keys = set.keyFields.map(({ name, numeric }, index) => plain(name, numeric, ({ key }) => key[index] ?? null));
  const time = datedIn ? [plain("at", false, ({ at }) => formatTime(at, datedIn))] : [];
  const ranks = new Map(changed.map(({ column }, rank) => [column, rank]));
  const values = set.valueFields.map(({ name, numeric }, index) => {
    const same = plain(name, numeric && !ranks.has(name), (change) => valueIn(change, index));
    const draw = (change: Change, width?: number): Line =>
      change.old && change.new && change.changed.includes(name)
        ? changeLine(change.old[index] ?? null, valueIn(change, index), width)
        : same.draw(change);
    const title = ranks.has(name) ? warning(name) : name;
    return { ...same, title, draw, rank: index === 0 ? -1 : (ranks.get(name) ?? changed.length) };
  });
  return [...keys, ...time, ...values.sort((a, b) => a.rank - b.rank)];
}

export function changeCell(change: Change, column: ChangeColumn | undefined, width?: number): Line {
  const cell = column?.draw(change, width) ?? [];
  return change.leftOut ? toned("strike", dim(cell)) : cell;
}

export function changeGutter(change: Change): Line {
  return line(kindLine(change.kind), change.leftOut && bad("✗"));
}

export function changeRecord(set: ChangeSet, change: Change): RecordField[] {
  const keys = set.keyFields.map(({ name }, index) => ({ name, value: change.key[index] ?? null }));
  const values = set.valueFields.map(({ name }, index) => {
    const differs = change.old && change.new && change.changed.includes(name);
    return { name, value: valueIn(change, index), old: differs ? (change.old[index] ?? null) : undefined };
  });
  return [...keys, ...values];
}
