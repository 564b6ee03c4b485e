/** The statements of a rewrite that only appends. A key's open version, `held`, counts as a run before the first slot. */

import { isReadAs, type Load, type LoadColumn } from "../../load/load.ts";
import { targetValue } from "../../load/source-side.ts";
import { rowsOfKeys } from "../../patch/key-states.ts";
import { fenced } from "../../patch/stage.ts";
import { packRow } from "../../patch/staged-changes.ts";
import { keyNames, matchKey } from "../../patch/steps.ts";
import type { Planning } from "../../planners/planner.ts";
import { anyDiffers, named, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { isOpen, startOf } from "../../table/periods.ts";
import type { CandidateKeys } from "./candidate-keys.ts";
import { bySlot, type Slot } from "./slots.ts";
import { withInPlaceValues } from "./wanted-rows.ts";

function keyAndValues({ keyColumns, storedColumns }: Load, row: string): string {
  return [...keyNames(keyColumns, row), ...storedColumns.map(staged(row, "v"))].join(", ");
}

export function heldSql(load: Load, { key, keys }: CandidateKeys): string {
  const { target, keyColumns, storedColumns } = load;
  const columns = ["c.key_id", ...keyNames(keyColumns, "c"), ...stageAs(storedColumns, targetValue("t"), "v")];
  return `SELECT ${columns.join(", ")}, ${startOf(target, "t")} AS start
FROM ${rowsOfKeys(target, key, keys)} WHERE ${isOpen(target, "t")} AND ${isLive(target, "t")}`;
}

/** A run may make one change where it starts, and a delete where it ends. */
export function changesSql(
  { load, rowType }: Planning,
  slots: readonly Slot[],
  { key, keys }: CandidateKeys,
  runs: string,
  held: string | undefined,
): string {
  const { keyColumns, valueColumns, storedColumns, withDelete } = load;
  const last = slots.at(-1) as Slot;
  const own = packRow(rowType, valueColumns, staged("r", "v"));
  const differ = (use: LoadColumn["use"]): string =>
    anyDiffers(valueColumns, staged("r", "v"), named("(r.previous)"), isReadAs(use));
  const sequence = [
    `SELECT k.key_id, ${keyAndValues(load, "r")}, r.first, r.last FROM ${runs} r JOIN ${keys} k ON ${matchKey(key, staged("r", "k"), staged("k", "k"))}`,
    ...(held ? [`SELECT h.key_id, ${keyAndValues(load, "h")}, -1, -1 FROM ${held} h`] : []),
  ];
  const beside = `SELECT r.*, lag(${own}) OVER time AS previous, lag(r.last) OVER time AS previous_last,
      lead(r.first, 1, ${last.slot + 1}) OVER time AS next_first
    FROM (${sequence.join(" UNION ALL ")}) r WINDOW time AS (PARTITION BY r.key_id ORDER BY r.first)`;
  const kinds = `SELECT r.*, e.ends, CASE WHEN e.ends THEN 'deleted'
      WHEN r.previous_last IS NULL THEN CASE WHEN r.first >= 0 THEN 'inserted' END
      WHEN ${withDelete && "r.previous_last + 1 < r.first"} THEN 'inserted' WHEN ${differ("data")} THEN 'updated'
      WHEN ${last.interval.until === null && differ("inplace")} THEN 'inplace' END AS kind
    FROM ${fenced(beside)} r JOIN (VALUES (false), (true)) e(ends) ON NOT e.ends OR ${withDelete && "r.last + 1 < r.next_first"}`;
  // A second open version that differs makes a change at the first slot, so that its key is found to be broken.
  const start = bySlot(slots, ({ at }) => at.sql, "CASE WHEN r.ends THEN r.last + 1 ELSE greatest(r.first, 0) END");
  const columns = [
    `row_number() OVER () AS id, r.key_id, ${start} AS start, ${start}::timestamptz AS at, r.kind`,
    `CASE WHEN r.ends THEN ${own} WHEN r.kind <> 'inserted' THEN r.previous END AS old`,
    ...keyNames(keyColumns, "r"),
    ...stageAs(storedColumns, (_, index) => `CASE WHEN NOT r.ends THEN r.v${index + 1} END`, "v"),
  ];
  return `SELECT ${columns.join(",\n  ")}\nFROM ${fenced(kinds)} r WHERE r.kind IS NOT NULL`;
}

/** A version holds until its key's next change, and ends up with the last in-place values that it was given. */
export function versionsSql(load: Load, slots: readonly Slot[], changes: string, held: string | undefined): string {
  const sequence = [
    `SELECT c.key_id, ${keyAndValues(load, "c")}, c.start, c.kind FROM ${changes} c WHERE c.kind <> 'inplace'`,
    ...(held ? [`SELECT h.key_id, ${keyAndValues(load, "h")}, h.start, 'held' FROM ${held} h`] : []),
  ];
  const periods = `SELECT c.*, lead(c.start, 1, ${slots.at(-1)?.stop}) OVER time AS stop,
    CASE lead(c.kind) OVER time WHEN 'deleted' THEN lead(c.start, 2) OVER time ELSE lead(c.start) OVER time END AS next_start
  FROM (${sequence.join(" UNION ALL ")}) c WINDOW time AS (PARTITION BY c.key_id ORDER BY c.start)`;
  const overwrites = `SELECT *, lead(start, 1, 'infinity') OVER (PARTITION BY key_id ORDER BY start) AS next
  FROM ${changes} WHERE kind = 'inplace'`;
  const columns = [
    "v.key_id, v.start, v.stop, CASE v.kind WHEN 'updated' THEN v.start END AS previous_stop, v.next_start",
    "v.kind = 'held' AS held, i.id IS NOT NULL AS overwritten",
    ...keyNames(load.keyColumns, "v"),
    ...withInPlaceValues(load, "i.id IS NOT NULL"),
  ];
  return `SELECT ${columns.join(", ")}
FROM ${fenced(periods)} v
LEFT JOIN (${overwrites}) i ON i.key_id = v.key_id AND v.start < i.start AND i.start < v.stop AND v.stop <= i.next
WHERE v.kind <> 'deleted'`;
}
