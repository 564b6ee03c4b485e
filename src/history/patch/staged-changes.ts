import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, ident, isoTime, literal, outputText } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparableList, differs, keyIs, named, type Side, staged } from "../table/comparing.ts";
import type { ChangeFilter, ChangeKind, ColumnChanges, Counts } from "./change.ts";

/**
 * The one form of changes. `relation` has a row for each:
 *
 *   id, key_id  bigint, of the change and of its key
 *   at          timestamptz
 *   kind        a ChangeKind
 *   k1 …        the key
 *   v1 …        the new values; NULL for a delete
 *   old         the old values as one composite, under the columns' own names; NULL for an insert
 *
 * Side by side, old and new would pass PostgreSQL's limit of 1,600 columns.
 */
export interface StagedChanges {
  readonly relation: string;
  readonly keyColumns: readonly Column[];
  readonly valueColumns: readonly Column[];
  /** Whether a difference in this column counts as a change. */
  isCompared(column: Column): boolean;
  /** The relation also has `differs`, a boolean for each value column, which is quicker to read than `old`. */
  readonly marked?: boolean;
  /** A table of the `key_id`s that are left out, if any are. */
  readonly leftOut?: string;
}

export const changeKey: Side = staged("c", "k");
export const newValue: Side = staged("c", "v");
export const oldValue: Side = named("(c.old)");

export function withCollation(sql: string, column: Column): string {
  return column.collation ? `${sql} COLLATE ${column.collation}` : sql;
}

/** A type for a column's values while they are staged. Domains are unwrapped, as one may forbid NULL. */
export function stagedType(column: Column): string {
  return withCollation(column.domain ? column.baseType : column.type, column);
}

/** The type of `old`. The target's own row type would do, but no one could then alter the target while a plan is open. */
export function createRowTypeSql(name: string, columns: readonly Column[]): string {
  return `CREATE TYPE ${name} AS (${columns.map((column) => `${ident(column.name)} ${stagedType(column)}`).join(", ")})`;
}

/** `old`, from the values of one row. */
export function packRow(rowType: string, columns: readonly Column[], side: Side): string {
  return `ROW(${columns.map(side).join(", ")})::${rowType}`;
}

/** Whether the row `c`, which has a `key_id`, is still in the run. */
export function isKept(leftOut: string | undefined): string {
  return leftOut ? `NOT EXISTS (SELECT FROM ${leftOut} l WHERE l.key_id = c.key_id)` : "true";
}

export function valueDiffers(changes: StagedChanges, column: Column, index: number): string {
  if (!changes.isCompared(column)) return "false";
  return changes.marked ? `c.differs[${index + 1}]` : differs(column, oldValue(column, index), newValue(column, index));
}

function columnChanged(changes: StagedChanges, column: Column, index: number): string {
  return `c.kind IN ('updated', 'inplace') AND ${valueDiffers(changes, column, index)}`;
}

export function changeOrder(changes: StagedChanges): string {
  return ["c.at", comparableList(changes.keyColumns, changeKey)].filter(Boolean).join(", ");
}

/** A filter as a condition on the alias `c`. */
export function filterSql(changes: StagedChanges, filter: ChangeFilter): string {
  const { keyColumns } = changes;
  const contains = (column: Column, index: number): string =>
    `strpos(lower(concat(${changeKey(column, index)}) COLLATE "default"), lower(${literal(filter.keyText ?? "")})) > 0`;
  return allOf([
    filter.kinds && anyOf(filter.kinds.map((kind) => `c.kind = ${literal(kind)}`)),
    filter.column !== undefined && columnFilterSql(changes, filter),
    filter.key && keyIs(keyColumns, changeKey, filter.key),
    filter.keyText !== undefined && anyOf(keyColumns.map(contains)),
    filter.leftOut !== undefined && `${filter.leftOut ? "NOT " : ""}(${isKept(changes.leftOut)})`,
  ]);
}

/** Text that is equal only when it is the same, whatever the column's collation. */
export function exactText(value: string): string {
  return `(${outputText(value)}) COLLATE "C"`;
}

function columnFilterSql(changes: StagedChanges, filter: ChangeFilter): string {
  const index = changes.valueColumns.findIndex((column) => column.name === filter.column);
  const column = changes.valueColumns[index];
  if (!column) return "false";
  const holds = (side: Side, value: string | null | undefined): string | false =>
    value !== undefined && `${exactText(side(column, index))} IS NOT DISTINCT FROM ${literal(value)}`;
  return allOf([columnChanged(changes, column, index), holds(oldValue, filter.old), holds(newValue, filter.new)]);
}

export function textArray(columns: readonly Column[], side: Side): string {
  return `ARRAY[${columns.map((column, index) => exactText(side(column, index))).join(", ")}]::text[]`;
}

/** The alias `c` as one JSON `Change`. */
export function changeJson(changes: StagedChanges): string {
  const { keyColumns, valueColumns } = changes;
  const changed = valueColumns.map(
    (column, index) => `CASE WHEN ${columnChanged(changes, column, index)} THEN ${literal(column.name)} END`,
  );
  return `json_build_object('kind', c.kind, 'at', ${isoTime("c.at")}, 'key', ${textArray(keyColumns, changeKey)},
    'old', CASE WHEN c.kind <> 'inserted' THEN ${textArray(valueColumns, oldValue)} END,
    'new', CASE WHEN c.kind <> 'deleted' THEN ${textArray(valueColumns, newValue)} END,
    'changed', array_remove(ARRAY[${changed.join(", ")}]::text[], NULL),
    'leftOut', NOT (${isKept(changes.leftOut)}))`;
}

/** How many changes of one kind there are at one time. */
export interface Tally {
  readonly at: string;
  readonly kind: ChangeKind;
  readonly kept: boolean;
  readonly count: number;
  /** How many differ in each value column. */
  readonly columns: readonly number[];
}

export function tallyChanges(db: Connection, changes: StagedChanges): Promise<Tally[]> {
  const columns = changes.valueColumns.map(
    (column, index) => `count(*) FILTER (WHERE ${valueDiffers(changes, column, index)})`,
  );
  return db.records<Tally>(
    `SELECT ${isoTime("c.at")} AS at, c.kind, ${isKept(changes.leftOut)} AS kept, count(*),
       ARRAY[${columns.join(", ")}]::bigint[] AS columns
     FROM ${changes.relation} c GROUP BY c.at, c.kind, 3`,
  );
}

export function totalOf(tallies: readonly Tally[], ...kinds: ChangeKind[]): number {
  return tallies.reduce((sum, tally) => sum + (kinds.includes(tally.kind) ? tally.count : 0), 0);
}

export function countsOf(tallies: readonly Tally[], unchanged: number): Counts {
  const kept = tallies.filter((tally) => tally.kept);
  return {
    inserted: totalOf(kept, "inserted"),
    updated: totalOf(kept, "updated"),
    deleted: totalOf(kept, "deleted"),
    inplace: totalOf(kept, "inplace"),
    unchanged,
  };
}

function hasOldAndNew({ kind }: Tally): boolean {
  return kind === "updated" || kind === "inplace";
}

export function changedColumnsOf(tallies: readonly Tally[], changes: StagedChanges): ColumnChanges[] {
  return changes.valueColumns
    .map((column, index) => ({
      column: column.name,
      count: tallies.reduce(
        (sum, tally) => sum + (tally.kept && hasOldAndNew(tally) ? (tally.columns[index] ?? 0) : 0),
        0,
      ),
    }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}
