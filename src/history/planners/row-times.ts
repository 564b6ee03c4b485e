/** With `updated_at`, values decide what changed and the row's time decides when, unless that time cannot be right. */

import { allOf, anyOf, ident } from "../../warehouse/sql.ts";
import { remembered } from "../ledger/memory.ts";
import { isReadAs } from "../load/load.ts";
import { onlySnapshot } from "../load/schedule.ts";
import { targetValue } from "../load/source-side.ts";
import type { KeyMatch } from "../patch/steps.ts";
import { matchKey, rowsOfKeys } from "../patch/steps.ts";
import { anyDiffers, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { cutToPeriod, endOf, periodOfIso, startOf } from "../table/periods.ts";
import type { Planning } from "./planner.ts";

export interface ChangeTime {
  readonly at: string;
  /** Further columns to stage. */
  readonly marks: readonly string[];
}

/** The time `timed` where it does not lie ahead and `fits`, else the load's. `counts` says whether that is worth telling. */
export function ownTime(
  { load, schedule }: Planning,
  timed: string,
  fits: string,
  counts: string = "true",
): ChangeTime {
  const { at } = onlySnapshot(schedule);
  if (!load.rowTime) return { at: `'${at.iso}'`, marks: [] };
  const usable = `(isfinite(${timed}) AND ${timed} <= '${at.exact}' AND ${fits}) IS TRUE`;
  return {
    at: `CASE WHEN ${usable} THEN ${cutToPeriod(load.target, timed)} ELSE ${at.sql} END`,
    marks: [`NOT ${usable} AND ${counts} AS by_load`],
  };
}

/** In the compare pass: of the source's row `s`, or the mark of a delete `g`, against the version `t`. */
export function timeOfChange(planning: Planning, gone: string, hasMarks: boolean): ChangeTime {
  const { target, valueColumns, rowTime } = planning.load;
  const timed = hasMarks ? `CASE WHEN ${gone} THEN g.timed ELSE s.timed END` : "s.timed";
  const start = startOf(target, "t");
  const stored = valueColumns.find((column) => column.source === rowTime && !column.isNew && column.category === "D");
  const versioned = anyOf([gone, anyDiffers(valueColumns, staged("s", "v"), targetValue("t"), isReadAs("data"))]);
  const moved = allOf([
    `${cutToPeriod(target, timed)} > ${start}`,
    stored && `(${timed} <= t.${ident(stored.name)}) IS NOT TRUE`,
  ]);
  const hasTime = anyOf([`NOT (${gone})`, hasMarks && "g.marked IS TRUE"]);
  return ownTime(
    planning,
    timed,
    `(${start} IS NULL OR ${moved} AND ${versioned})`,
    `${hasTime} AND (${start} IS NULL OR ${versioned})`,
  );
}

/** A key that returns has no version to be compared with. Its time must still come after all that is known of it. */
export function notBeforeKnownSql({ load: { target }, schedule }: Planning, key: KeyMatch, changes: string): string {
  const { at } = onlySnapshot(schedule);
  const [own, memory] = [periodOfIso(target, "c.at"), remembered(target.ledger)];
  const known = [
    `SELECT c.id FROM ${rowsOfKeys(target, key, changes)} WHERE c.kind = 'inserted' AND ${isLive(target, "t")}
    AND ${endOf(target, "t")} BETWEEN ${own} AND ${at.sql}`,
    memory &&
      `SELECT c.id FROM ${changes} c JOIN ${memory} m ON ${matchKey(key, staged("c", "k"), staged("m", "k"))}
    WHERE m.at BETWEEN ${own} AND ${at.sql}`,
  ];
  return `UPDATE ${changes} SET at = '${at.iso}', by_load = true WHERE id IN (${known.filter(Boolean).join(" UNION ALL ")})`;
}
