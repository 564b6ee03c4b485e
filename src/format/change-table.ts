/** How a set of changes becomes a grid and a record. */

import type { Change, ChangeSet, ColumnChanges } from "../history/index.ts";
import { displayKey } from "../text/cell.ts";
import { formatTime } from "../text/time.ts";
import type { Cell, Field } from "../warehouse/warehouse.ts";
import type { Part } from "./line.ts";
import { bad, dim, joined, type Line, line, plainText, struck, toned, warning } from "./line.ts";
import { changedFirst, type RecordField } from "./record.ts";
import { kindMarks } from "./style.ts";
import { cellLine, changeLine, kindLine } from "./values.ts";

type Fields = Pick<ChangeSet, "keyFields" | "valueFields">;

export interface ChangeColumn {
  readonly title: Part;
  readonly numeric: boolean;
  /** The most of a grid's width that it may take while others are hidden. */
  readonly share?: number;
  /** Its name, if it is one of the columns that changed. */
  readonly changed?: string;
  value(change: Change): Cell;
  draw(change: Change, width?: number): Line;
}

function valueIn(change: Change, index: number): Cell {
  return (change.new ?? change.old)?.[index] ?? null;
}

/** Midnight is most of a timestamp's width, and would crowd out the day. */
function brief({ type }: Field, value: Cell): Cell {
  return type === "time" && value ? value.replace(/ 00:00:00(\+00)?$/, "") : value;
}

/** The key of a new or deleted row takes its colour. A whole row in it would be hard to read. */
function tinted(change: Change, cell: Line): Line {
  const isWholeRow = change.kind === "inserted" || change.kind === "deleted";
  return isWholeRow ? toned(kindMarks[change.kind].colour, cell) : cell;
}

/** Roughly what the key and the first value take, and what each changed column does. */
const [leadWidth, changedWidth] = [30, 22];

/** Whether some changed columns would lie out of sight in a grid this wide. */
export function isCrowded(changed: readonly ColumnChanges[], width: number): boolean {
  return changed.length > 1 && leadWidth + changed.length * changedWidth > width;
}

/** What a screen puts first, where not all can be seen. */
interface Emphasis {
  /** The column that the changes are filtered by. */
  readonly column?: string;
  /** The times leave no room for the first value before the summary. */
  readonly isTight?: boolean;
}

/** All of a row's changes in one cell. A new or deleted row shows its values. */
function summaryColumn({ valueFields }: Fields, { column, isTight }: Emphasis): ChangeColumn {
  const skipped = isTight ? 0 : 1;
  const indexes = new Map(valueFields.map(({ name }, index) => [name, index]));
  function draw(change: Change, width: number = Number.POSITIVE_INFINITY): Line {
    const { old, changed } = change;
    if (!old || !change.new) {
      const values = valueFields
        .slice(skipped, skipped + 8)
        .map((_, index) => cellLine(valueIn(change, index + skipped)));
      return joined(values, dim(" · "));
    }
    const inOrder = changed.toSorted((a, b) => Number(b === column) - Number(a === column));
    const parts = inOrder.slice(0, 8).map((name) => {
      const index = indexes.get(name) ?? 0;
      return changeLine(old[index] ?? null, valueIn(change, index), width, name);
    });
    return joined(parts, dim(" · "));
  }
  return {
    title: warning("what changed"),
    numeric: false,
    share: 0.75,
    draw,
    value: (change) => plainText(draw(change)),
  };
}

/**
 * The key; the time, where changes have several; the first value, which tends to name the row; then the columns
 * that changed, commonest first, so that they show without scrolling; then the rest. Where they are too many for
 * that, one column sums them up, and they show only their new values.
 */
export function changeColumns(
  set: Fields,
  changed: readonly ColumnChanges[],
  crowded: boolean,
  datedIn?: string,
  emphasis: Emphasis = {},
): ChangeColumn[] {
  const plain = (field: Field, value: ChangeColumn["value"]): ChangeColumn => ({
    title: field.name,
    numeric: field.numeric,
    value,
    draw: (change) => cellLine(brief(field, value(change))),
  });
  const keys = set.keyFields.map((field, index): ChangeColumn => {
    const column = plain(field, ({ key }) => key[index] ?? null);
    return { ...column, draw: (change) => tinted(change, column.draw(change)) };
  });
  const time = datedIn ? [plain({ name: "at", numeric: false }, ({ at }) => formatTime(at, datedIn))] : [];
  const ranks = new Map(changed.map(({ column }, rank) => [column, rank]));
  const values = set.valueFields.map((field, index) => {
    const { name } = field;
    const same = {
      ...plain(field, (change) => valueIn(change, index)),
      changed: ranks.has(name) ? name : undefined,
    };
    const rank = index === 0 ? -1 : (ranks.get(name) ?? changed.length);
    if (!ranks.has(name) || crowded) return { ...same, rank, share: 0.25 };
    const draw = (change: Change, width?: number): Line =>
      change.old && change.new && change.changed.includes(name)
        ? changeLine(brief(field, change.old[index] ?? null), brief(field, valueIn(change, index)), width)
        : same.draw(change);
    return { ...same, title: warning(name), numeric: false, draw, rank };
  });
  const ranked: ChangeColumn[] = values.sort((a, b) => a.rank - b.rank);
  return [
    ...keys,
    ...time,
    ...(crowded ? ranked.toSpliced(emphasis.isTight ? 0 : 1, 0, summaryColumn(set, emphasis)) : ranked),
  ];
}

export function changeCell(change: Change, column: ChangeColumn | undefined, width?: number): Line {
  const cell = column?.draw(change, width) ?? [];
  return change.leftOut ? struck(cell) : cell;
}

export function changeGutter(change: Change): Line {
  return line(kindLine(change.kind), change.leftOut && bad("✗"));
}

export function changeTitle({ keyFields }: ChangeSet, { kind, key, at, leftOut }: Change, datedIn?: string): Line {
  const names = keyFields.map(({ name }) => name);
  const when = datedIn && dim(`  ${formatTime(at, datedIn)}`);
  return line(
    displayKey(names, key),
    "  ",
    kindLine(kind, ` ${kindMarks[kind].word}`),
    when,
    leftOut && bad("  left out"),
  );
}

export function changeRecord(set: ChangeSet, change: Change): RecordField[] {
  const keys = set.keyFields.map(({ name }, index) => ({ name, value: change.key[index] ?? null }));
  const values = set.valueFields.map(({ name }, index) => {
    const differs = change.old && change.new && change.changed.includes(name);
    return { name, value: valueIn(change, index), old: differs ? (change.old[index] ?? null) : undefined };
  });
  return changedFirst([...keys, ...values]);
}
