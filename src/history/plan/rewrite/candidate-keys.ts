import { allOf } from "../../../warehouse/sql.ts";
import { isReadAs, type Load } from "../../load/load.ts";
import { targetInScope } from "../../load/scope.ts";
import { targetValue } from "../../load/source-side.ts";
import { type KeyMatch, keyMatchFor, keyNames } from "../../patch/steps.ts";
import type { Planning } from "../../planners/planner.ts";
import { anyDiffers, comparableList, either, named, sameKey, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, endsAfter, startOf } from "../../table/periods.ts";
import { isOneSpan, type Slot } from "./slots.ts";
import type { SourceRuns } from "./source-runs.ts";

export interface CandidateKeys {
  readonly key: KeyMatch;
  /** `key_id`, k1 …. */
  readonly keys: string;
}

export async function stageKeys(planning: Planning, slots: readonly Slot[], read: SourceRuns): Promise<CandidateKeys> {
  const { stage, load, schedule } = planning;
  const names = keyNames(load.keyColumns);
  const candidates = (schedule.replay ? ofReplay : ofSnapshot)(planning, slots, read);
  const distinct = comparableList(load.keyColumns, staged("c", "k"));
  // Where equal keys may be spelt differently, the source's spelling wins.
  const { name: keys } = await stage.table(
    "keys",
    `SELECT row_number() OVER () AS key_id, * FROM (
  SELECT DISTINCT ON (${distinct}) ${names.join(", ")} FROM (${candidates.join("\nUNION ALL ")}) c ORDER BY ${distinct}, in_source DESC
) k`,
    ["key_id", ...names],
  );
  return { keys, key: await keyMatchFor(stage.db, load.keyColumns, keys) };
}

function keysOf({ keyColumns }: Load, relation: string, inSource: boolean): string {
  return `SELECT ${keyNames(keyColumns).join(", ")}, ${inSource} AS in_source FROM ${relation} c`;
}

/** The compare pass has seen the keys that are live at the snapshot's time, but not those that come alive later. */
function ofSnapshot({ load, schedule, hasRows }: Planning, slots: readonly Slot[], read: SourceRuns): string[] {
  const { at, stop, interval } = slots[0] as Slot;
  const compared = [keysOf(load, read.runs, true), ...(read.gone ? [keysOf(load, read.gone, false)] : [])];
  const nothingLater = interval.bound === "next" || (schedule.survey.latest ?? at.iso) <= at.iso;
  if (!hasRows || !load.withDelete || nothingLater) return compared;
  const start = startOf(load.target, "t");
  const later = `(SELECT ${stageAs(load.keyColumns, named("t"), "k").join(", ")} FROM ${targetInScope(load)} t
    WHERE ${allOf([isLive(load.target, "t"), `${start} > ${at.sql}`, `${start} < ${stop}`])})`;
  return [...compared, keysOf(load, later, false)];
}

/** All keys of the source and of the rows that it overwrites, less those that one run and one equal row last through. */
function ofReplay({ load, hasRows }: Planning, slots: readonly Slot[], { runs }: SourceRuns): string[] {
  if (!hasRows) return [keysOf(load, runs, true)];
  const { target, keyColumns, valueColumns } = load;
  const [first, last] = [slots[0] as Slot, slots.at(-1) as Slot];
  const start = startOf(target, "t");
  const lasts = `first = 0 AND last = ${last.slot} AND ${isOneSpan(slots)}`;
  const overwritten = allOf([isLive(target, "t"), `${start} < ${last.stop}`, endsAfter(target, "t", first.at.sql)]);
  const compared = last.interval.until === null ? isReadAs("data", "inplace") : isReadAs("data");
  const steady = allOf([
    `r.first IS NOT NULL AND ${start} <= ${first.at.sql} AND ${endOf(target, "t")} >= ${last.stop}`,
    `NOT ${anyDiffers(valueColumns, staged("r", "v"), targetValue("t"), compared)}`,
  ]);
  return [
    keysOf(load, `(SELECT * FROM ${runs} WHERE NOT (${lasts}))`, true),
    `SELECT ${stageAs(keyColumns, either(staged("r", "k"), named("t")), "k").join(", ")}, r.first IS NOT NULL
  FROM (SELECT * FROM ${runs} WHERE ${lasts}) r ${load.withDelete ? "FULL" : "LEFT"} JOIN (SELECT * FROM ${targetInScope(load)} t WHERE ${overwritten}) t
    ON ${sameKey(keyColumns, staged("r", "k"), named("t"), () => false)} WHERE ${steady} IS NOT TRUE`,
  ];
}
