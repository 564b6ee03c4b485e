/** A replay as claims. */

import { allOf } from "../../../warehouse/sql.ts";
import { timesSql } from "../../load/horizon.ts";
import { isReadAs } from "../../load/load.ts";
import type { TimedSnapshot } from "../../load/schedule.ts";
import { stopOf } from "../../load/schedule.ts";
import { targetInScope } from "../../load/scope.ts";
import { slotsSql } from "../../load/snapshots.ts";
import { sourceSide, sparedSide, targetValue } from "../../load/source-side.ts";
import { readFirst } from "../../patch/stage.ts";
import { nullOf, textArray } from "../../patch/staged-changes.ts";
import { keyNames, matchKey } from "../../patch/steps.ts";
import { anyDiffers, comparableList, either, named, sameKey, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, endsAfter, forever, startOf } from "../../table/periods.ts";
import { besidePrevious } from "../append.ts";
import type { Planning } from "../planner.ts";
import type { Parted } from "./first-claims.ts";
import { partFirst } from "./first-claims.ts";
import { foldSnapshots } from "./fold-snapshots.ts";
import { ignoredValues } from "./ignored-values.ts";
import type { Read } from "./read.ts";
import { keyAndValues, keysOf } from "./read.ts";

/** Each run of snapshots in which a key has the same values is one claim. With deletes, so is each gap between them. */
export async function readReplay(planning: Planning): Promise<Read> {
  const { load, schedule, hasRows } = planning;
  const { snapshots } = schedule;
  const marked = markedSide(planning);
  const isFirst = !hasRows && schedule.afterAll && !marked && snapshots.every(({ missing }) => missing.length === 0);
  const own = [...keyNames(load.keyColumns), ...load.storedColumns.map((_, index) => `v${index + 1}`)].join(", ");
  const unread = ignoredValues(planning);
  const { runs: folded, ...found } = await foldSnapshots(planning, isFirst ? asChanges(planning) : undefined, unread);
  const parted = isFirst ? await partRuns(planning, folded) : undefined;
  const runs = parted ? `(SELECT * FROM ${parted.rest} WHERE live)` : folded;
  const marks = marked && marksSql(planning, marked, runs);
  const all = `(SELECT ${own}, first, last, live FROM ${runs} r ${marks ? `UNION ALL ${marks}` : ""})`;
  const times = timesSql(load.target, snapshots);
  // Part 0 is the run itself, -1 the gap before a key's first run, and 1 the gap after a run.
  const parts = "generate_series(-(leads AND coalesce(first, 1) > 0)::int, ((last + 1 < next_first) IS TRUE)::int)";
  const first = "CASE part WHEN -1 THEN 0 WHEN 0 THEN first ELSE last + 1 END";
  return {
    ...found,
    parted,
    complete: parted ? undefined : unread?.complete,
    candidates: [unsteadyKeys(planning, runs), ...(marks ? [keysOf(load, `(${marks})`, "false")] : [])],
    claimsOf: (
      keys,
      key,
    ) => `SELECT key_id, ${own}, part = 0 AND live AS live, ${first} AS first, (${times})[${first} + 1] AS start,
  CASE part WHEN 0 THEN (${times})[last + 1] ELSE ${forever(load.target)} END AS through
FROM (
  SELECT *, ${load.withDelete ? parts : "0"} AS part FROM (
    SELECT k.key_id, ${keyAndValues(load)}, r.first, r.last, r.live,
      row_number() OVER time = 1 AS leads, lead(r.first, 1, ${snapshots.length}) OVER time AS next_first
    FROM ${keys} k LEFT JOIN ${all} r ON ${matchKey(key, staged("r", "k"), staged("k", "k"))}
    WINDOW time AS (PARTITION BY k.key_id ORDER BY r.first)
  ) r
) r WHERE part <> 0 OR live IS NOT NULL`,
  };
}

/** The change and the version that the run `c` comes to, if each run of its key is a boundary. */
function asChanges(planning: Planning): string {
  const { target, withDelete } = planning.load;
  const { snapshots } = planning.schedule;
  const at = (slot: string): string => `(${timesSql(target, snapshots)})[${slot} + 1]`;
  const [next, stop] = [at("lead(first) OVER time"), stopOf(target, snapshots.at(-1) as TimedSnapshot)];
  const follows = `lag(last) OVER time ${withDelete ? "= first - 1" : "IS NOT NULL"}`;
  return `live, ${at("first")} AS start, coalesce(${withDelete ? at("last + 1") : next}, ${stop}) AS stop, ${next} AS next_start,
  ${besidePrevious(planning, { at: at("first"), follows, open: stop === forever(target) })}`;
}

/** Adds the deletes, which are the changes that start no run. */
async function partRuns(planning: Planning, runs: string): Promise<Parted> {
  const { stage, load, schedule, previewed } = planning;
  if (load.withDelete) {
    const names = keyNames(load.keyColumns).join(", ");
    await stage.run(`INSERT INTO ${runs} (id, key_id, live, at, kind, ${names}, old)
SELECT -id, key_id, false, stop, 'deleted', ${names}, ${previewed ? textArray(load.valueColumns, staged("c", "v")) : "NULL"}
FROM ${runs} c WHERE last + 1 < ${schedule.snapshots.length} AND stop IS DISTINCT FROM next_start`);
  }
  return partFirst(planning, runs, "repeated");
}

/**
 * The keys that a snapshot names but has no values for. Without deletes, those are the ones that `deleted_when` marks.
 * With deletes, they are those of skipped rows, which claim nothing and only keep a gap away.
 */
function markedSide({ load, convert }: Planning): string | undefined {
  return load.withDelete
    ? sparedSide(load, convert)
    : load.definition.deletedWhen && sourceSide(load, convert, "deleted");
}

/** Those keys as runs of one snapshot each. */
function marksSql({ load, schedule }: Planning, side: string, runs: string): string {
  const { keyColumns, storedColumns, withDelete } = load;
  const columns = [...keyNames(keyColumns, "s"), ...stageAs(storedColumns, nullOf, "v")];
  return `SELECT ${columns.join(", ")}, s.slot AS first, s.slot AS last, ${withDelete ? "NULL::boolean" : "false"} AS live
FROM (SELECT DISTINCT ON (${comparableList(keyColumns, staged("s", "k"))}, d.slot) s.*, d.slot
  FROM ${readFirst(`SELECT * FROM ${side} s`)} s JOIN ${slotsSql(load, schedule.snapshots)} d ON d.dated = s.dated ${withDelete ? "OR s.dated IS NULL" : ""}) s
WHERE NOT EXISTS (SELECT FROM ${runs} r
  WHERE ${sameKey(keyColumns, staged("r", "k"), staged("s", "k"), () => true)} AND s.slot BETWEEN r.first AND r.last)`;
}

/** All keys of the source and of the rows in its time, less those whose runs are their rows already. */
function unsteadyKeys({ load, schedule: { snapshots, horizon }, hasRows }: Planning, runs: string): string {
  if (!hasRows) return keysOf(load, runs, "true");
  const { target, keyColumns, valueColumns, withDelete } = load;
  const [first, last] = [snapshots[0] as TimedSnapshot, snapshots.at(-1) as TimedSnapshot];
  const [start, stop, times] = [startOf(target, "t"), stopOf(target, last), timesSql(target, snapshots)];
  const concerned = allOf([isLive(target, "t"), `${start} < ${stop}`, endsAfter(target, "t", first.at.sql)]);
  const compared = last.interval.until === null ? isReadAs("data", "inplace") : isReadAs("data");
  const steady = allOf([
    `r.first IS NOT NULL AND ${start} IS NOT NULL AND least(${endOf(target, "t")}, ${stop}) = coalesce((${times})[r.last + 2], ${stop})`,
    `NOT ${anyDiffers(valueColumns, staged("r", "v"), targetValue("t"), compared)}`,
    // Without deletes, a run that overwrites holds on past its row's end.
    !withDelete && !horizon.ownBoundaries && `r.last = ${snapshots.length - 1}`,
  ]);
  return `SELECT ${stageAs(keyColumns, either(staged("r", "k"), named("t")), "k").join(", ")}, r.first IS NOT NULL AS in_source
FROM ${runs} r ${withDelete ? "FULL" : "LEFT"} JOIN (SELECT * FROM ${targetInScope(load)} t WHERE ${concerned}) t
  ON ${sameKey(keyColumns, staged("r", "k"), named("t"), () => false)} AND (${times})[r.first + 1] = greatest(${start}, ${first.at.sql})
WHERE ${steady} IS NOT TRUE`;
}
