import { isoTime } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { ChangeKind, ColumnChanges, Counts } from "./change.ts";
import { isKept, type StagedChanges, valueDiffers } from "./staged-changes.ts";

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
