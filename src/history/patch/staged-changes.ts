import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, isoTime, literal, outputText } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { ChangeKind, Counts, RunDetails } from "../ledger/entries.ts";
import { comparableList, differs, keyIs, type Side, stageAs, staged, withCollation } from "../table/comparing.ts";
import { periodIso } from "../table/periods.ts";
import type { ChangeFilter, ColumnChanges } from "./change.ts";
import { partAt } from "./json-pairs.ts";
import { readFirst } from "./stage.ts";

/**
 * The one form of changes. `relation` has a row for each:
 *
 *   id, key_id  bigint, of the change and of its key
 *   at          timestamptz
 *   kind        a ChangeKind
 *   k1 …        the key
 *   v1 …        the new values; NULL for a delete
 *   old         the old values as an array of text; side by side with the new, they could pass the limit of 1,600 columns
 *   differs     a boolean for each value column
 */
export interface StagedChanges {
  readonly relation: string;
  readonly keyColumns: readonly Column[];
  readonly valueColumns: readonly Column[];
  /** Whether a difference in this column counts as a change. */
  isCompared(column: Column): boolean;
  /** Where rows date their own changes: true of a change `c` that took the load's time instead. */
  readonly datedByLoad?: string;
  /** A table of the `key_id`s that are left out, if any are. */
  readonly leftOut?: string;
}

export const changeKey: Side = staged("c", "k");
export const newValue: Side = staged("c", "v");
export const oldValue: Side = (_, index) => `c.old[${index + 1}]`;

/** Where the parts of a change are found, as SQL. */
export interface ChangeParts {
  readonly at: string;
  readonly kind: string;
  readonly key: Side;
  readonly new: Side;
  /** Left out where every change is an insert. */
  readonly old?: Side;
  /** Where most changes are inserts: true of the others. */
  readonly hasOld?: string;
  /** Only a person reads the old values, so a run with no preview spares itself their text. */
  readonly shown: boolean;
}

/** The select list of the one form, less its ids. `storedColumns` start with the value columns, and are all staged. */
export function changeList(
  columns: Pick<StagedChanges, "keyColumns" | "valueColumns"> & { readonly storedColumns?: readonly Column[] },
  { at, kind, key, new: fresh, old, hasOld, shown }: ChangeParts,
): string {
  const { keyColumns, valueColumns, storedColumns = valueColumns } = columns;
  const marks = valueColumns.map((column, index) => old && differs(column, fresh(column, index), old(column, index)));
  const ifOld = (array: string): string => (hasOld ? `CASE WHEN ${hasOld} THEN ${array} END` : array);
  return [
    `(${at})::timestamptz AS at`,
    `(${kind})::text AS kind`,
    // Before the values, so that counting changes need not unpack those.
    `${old ? ifOld(`ARRAY[${marks.join(", ")}]::boolean[]`) : "NULL::boolean[]"} AS differs`,
    ...stageAs(keyColumns, key, "k"),
    ...stageAs(storedColumns, fresh, "v"),
    `${old && shown ? ifOld(textArray(valueColumns, old)) : "NULL::text[]"} AS old`,
  ].join(",\n  ");
}

/** Numbers the changes of a select, each of a key of its own. */
export function numbered(select: string): string {
  return `SELECT row_number() OVER () AS id, row_number() OVER () AS key_id, * FROM (${select}) c`;
}

/** A type for a column's values while they are staged. Domains are unwrapped, as one may forbid NULL. */
export function stagedType(column: Column): string {
  return withCollation(column.domain ? column.baseType : column.type, column);
}

export function nullOf(column: Column): string {
  return `(NULL::${stagedType(column)})`;
}

/** Whether the row `c`, which has a `key_id`, is still in the run. */
export function isKept(leftOut: string | undefined): string {
  return leftOut ? `NOT EXISTS (SELECT FROM ${leftOut} l WHERE l.key_id = c.key_id)` : "true";
}

/** The rows `c` that are still in the run, as a relation of their own: Citus can send only that to its workers. */
export function keptRows(relation: string, leftOut: string | undefined, only?: string): string {
  return leftOut || only ? readFirst(`SELECT * FROM ${relation} c WHERE ${allOf([isKept(leftOut), only])}`) : relation;
}

function valueDiffers(changes: StagedChanges, column: Column, index: number): string {
  return changes.isCompared(column) ? `c.differs[${index + 1}]` : "false";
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
    filter.datedByLoad && (changes.datedByLoad ?? "false"),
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
  const { path } = filter;
  const sides = [oldValue(column, index), newValue(column, index)].map((side) => (path ? partAt(side, path) : side));
  const holds = [filter.old, filter.new].map(
    (value, at) => value !== undefined && `${exactText(sides[at] ?? "")} IS NOT DISTINCT FROM ${literal(value)}`,
  );
  return allOf([columnChanged(changes, column, index), path && sides.join(" IS DISTINCT FROM "), ...holds]);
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
    'old', CASE WHEN c.kind <> 'inserted' THEN c.old END,
    'new', CASE WHEN c.kind <> 'deleted' THEN ${textArray(valueColumns, newValue)} END,
    'changed', array_remove(ARRAY[${changed.join(", ")}]::text[], NULL),
    'leftOut', NOT (${isKept(changes.leftOut)}))`;
}

/** How many changes of one kind there are. */
export interface Tally {
  /** Where they are counted for each time. */
  readonly at: string | null;
  readonly kind: ChangeKind;
  readonly kept: boolean;
  readonly count: number;
  readonly datedByLoad: number;
  /** How many differ in each value column. */
  readonly columns: readonly number[];
}

export function tallyChanges(db: Connection, changes: StagedChanges, byTime: boolean = false): Promise<Tally[]> {
  const sumWhere = (condition: string): string => `coalesce(sum(count) FILTER (WHERE ${condition}), 0)`;
  const columns = changes.valueColumns.map((column, index) => sumWhere(valueDiffers(changes, column, index)));
  // Most changes differ in the same few columns, so each such set is taken apart once.
  return db.records<Tally>(
    `SELECT ${byTime ? isoTime("c.at") : "NULL"} AS at, kind, kept, sum(count) AS count, ${sumWhere("by_load")} AS "datedByLoad",
       ARRAY[${columns.join(", ")}]::bigint[] AS columns
     FROM (SELECT ${byTime ? "c.at" : "NULL::timestamptz"} AS at, c.kind, ${isKept(changes.leftOut)} AS kept, ${changes.datedByLoad ?? "false::boolean"} AS by_load,
       c.differs, count(*) FROM ${changes.relation} c GROUP BY 1, 2, 3, 4, 5) c
     GROUP BY c.at, kind, kept`,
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

/** The earliest and latest `at` of a relation, if it has a row. */
export async function timesOf(db: Connection, relation: string): Promise<RunDetails["dated"]> {
  const [range] = await db.records<{ from: string; to: string }>(
    `SELECT ${periodIso("min(at)")} AS from, ${periodIso("max(at)")} AS to FROM ${relation} c HAVING count(at) > 0`,
  );
  return range;
}
