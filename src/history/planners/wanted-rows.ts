/** The rows that a key's versions come to, and the step that adds the new ones. */

import { isUsedAs, type RowShape } from "../load/load.ts";
import type { PatchStep } from "../patch/steps.ts";
import { stageAs, staged } from "../table/comparing.ts";
import { forever } from "../table/periods.ts";
import { newRow, type RowState, type Stamp } from "./row-values.ts";

/** The state of a wanted row `c`. */
export const WANTED_STATE: RowState = {
  stop: "c.stop",
  deleted: "c.deleted",
  latest: "c.latest",
  reasonStart: "c.reason_start",
  reasonEnd: "c.reason_end",
};

/** v1 … of the version `v`, with the in-place values of the row `i` where `overwritten` holds. */
export function withInPlaceValues({ storedColumns }: RowShape, overwritten: string): string[] {
  const [own, later] = [staged("v", "v"), staged("i", "v")];
  return stageAs(
    storedColumns,
    (column, index) =>
      isUsedAs("inplace")(column)
        ? `CASE WHEN ${overwritten} THEN ${later(column, index)} ELSE ${own(column, index)} END`
        : own(column, index),
    "v",
  );
}

/**
 * The versions, and a tombstone in each gap where the layout has them, with reasons and flags. `along` are further
 * columns of the version `v` to hand on.
 */
export function wantedSql(shape: RowShape, versions: string, along: readonly string[]): string {
  const end = forever(shape.target);
  const own = ["v.key_id", ...along, ...shape.storedColumns.map(staged("v", "v"))].join(", ");
  const tombstones = shape.target.roles.is_deleted !== undefined;
  const live = `SELECT ${own}, v.start, v.stop, false AS deleted,
  ${tombstones ? `v.stop = ${end}` : "v.next_start IS NULL"} AS latest,
  CASE WHEN v.previous_stop = v.start THEN 'U' ELSE 'I' END AS reason_start,
  CASE WHEN v.stop = ${end} THEN NULL WHEN v.next_start = v.stop THEN 'U' ELSE 'D' END AS reason_end
FROM ${versions} v`;
  if (!tombstones) return live;
  return `${live}
UNION ALL
SELECT ${own}, v.stop, coalesce(v.next_start, ${end}), true, v.next_start IS NULL, NULL, NULL
FROM ${versions} v WHERE v.stop < coalesce(v.next_start, ${end})`;
}

/** `rows` are wanted rows with their keys. `split` ones are later parts of a row that is there. */
export function addVersions(shape: RowShape, stamp: Stamp, rows: string, split: boolean = false): PatchStep {
  return { op: "add", title: "Adding versions", rows, values: newRow(shape, stamp, WANTED_STATE, split) };
}
