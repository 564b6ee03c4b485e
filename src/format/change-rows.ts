/** The two forms in which changes are exported. Both read `ChangeSet.rows`: kind, time, changed, key, then old and new. */
import type { ChangeFilter, ChangeKind, ChangeSet } from "../history/index.ts";
import { freeName } from "../text/free-name.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import type { Row, RowSource } from "./row-stream.ts";

const ownColumns = 3;

export interface ChangedValue {
  readonly name: string;
  readonly old: Cell;
  readonly new: Cell;
}

export interface ChangeRow {
  readonly kind: ChangeKind;
  readonly at: string;
  readonly key: Row;
  /** Lines up with the set's `valueFields`. */
  readonly values: readonly ChangedValue[];
  /** Of a new or deleted key, every value but NULL. */
  readonly changed: readonly ChangedValue[];
}

export const isWholeRow = (kind: ChangeKind): boolean => kind === "inserted" || kind === "deleted";

/** A column that is not compared may differ too, without having changed. */
function hasChanged([kind, , changed]: Row, value: ChangedValue): boolean {
  return value.old !== value.new && (isWholeRow(kind as ChangeKind) || `, ${changed}, `.includes(`, ${value.name}, `));
}

function valueAt({ keyFields, valueFields }: ChangeSet, row: Row, index: number): ChangedValue {
  const at = ownColumns + keyFields.length + 2 * index;
  return { name: valueFields[index]?.name ?? "", old: row[at] ?? null, new: row[at + 1] ?? null };
}

/** A set's fields are worked out anew each time that they are asked for. */
const settled = (set: ChangeSet): ChangeSet => ({ ...set, keyFields: set.keyFields, valueFields: set.valueFields });

export function readChanges(changes: ChangeSet, rows: readonly Row[]): ChangeRow[] {
  const set = settled(changes);
  return rows.map((row) => {
    const values = set.valueFields.map((_, index) => valueAt(set, row, index));
    const key = row.slice(ownColumns, ownColumns + set.keyFields.length);
    const changed = values.filter((value) => hasChanged(row, value));
    return { kind: row[0] as ChangeKind, at: row[1] ?? "", key, values, changed };
  });
}

/** One row for each change, with the old and the new value of every column. */
export function rowPerChange(changes: ChangeSet, filter?: ChangeFilter): RowSource {
  const set = settled(changes);
  function markOf(row: Row, at: number): ChangeKind | undefined {
    const kind = row[0] as ChangeKind;
    const place = at - ownColumns - set.keyFields.length;
    if (place < 0) return at === 0 ? kind : undefined;
    if (isWholeRow(kind)) return place % 2 === (kind === "inserted" ? 1 : 0) ? kind : undefined;
    return hasChanged(row, valueAt(set, row, Math.floor(place / 2))) ? kind : undefined;
  }
  return { ...changes.rows(filter), markOf };
}

/** One row for each changed value. A new or deleted key with no values keeps one row, so that no change is lost. */
export function rowPerValue(set: ChangeSet, filter: ChangeFilter = {}): RowSource {
  const { keyFields } = set;
  const taken = keyFields.map(({ name }) => name);
  const own = ["at", "change", "column", "old", "new"].map((name) => ({
    name: freeName(name, taken),
    numeric: false,
    type: name === "at" ? ("time" as const) : undefined,
  }));
  const types = new Map(set.valueFields.map((field) => [field.name, field]));
  const [kindAt, columnAt] = [keyFields.length + 1, keyFields.length + 2];
  function spread({ key, at, kind, changed }: ChangeRow): Cell[][] {
    const wanted = changed.filter(({ name }) => name === (filter.column ?? name));
    if (wanted.length === 0) return [[...key, at, kind, null, null, null]];
    return wanted.map((value) => [...key, at, kind, value.name, value.old, value.new]);
  }
  return {
    fields: [...keyFields, ...own],
    stream: (access, each) => set.rows(filter).stream(access, (rows) => each(readChanges(set, rows).flatMap(spread))),
    markOf: (row, at) =>
      at === kindAt || (at > columnAt && row[at] !== null) ? (row[kindAt] as ChangeKind) : undefined,
    typeOf: (row, at) => (at > columnAt ? types.get(row[columnAt] ?? "") : undefined),
  };
}
