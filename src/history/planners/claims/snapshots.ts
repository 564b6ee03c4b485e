/** Snapshots as claims. Only the keys that may change are staged. */

import { allOf, arrayLiteral } from "../../../warehouse/sql.ts";
import { timesSql } from "../../load/horizon.ts";
import type { Load, LoadColumn } from "../../load/load.ts";
import { isReadAs } from "../../load/load.ts";
import type { TimedSnapshot } from "../../load/schedule.ts";
import { onlySnapshot, stopOf } from "../../load/schedule.ts";
import { targetInScope } from "../../load/scope.ts";
import type { Snapshot } from "../../load/snapshots.ts";
import { slotsSql } from "../../load/snapshots.ts";
import { sourceSide, sparedSide, targetValue } from "../../load/source-side.ts";
import { readFirst } from "../../patch/stage.ts";
import { nullOf } from "../../patch/staged-changes.ts";
import type { KeyMatch } from "../../patch/steps.ts";
import { keyMatchFor, keyNames, matchKey } from "../../patch/steps.ts";
import { anyDiffers, comparableList, either, named, sameKey, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, endsAfter, forever, periodOfIso, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import { comparePass } from "../compare.ts";
import { setAsideDuplicates } from "../duplicate-keys.ts";
import type { Planning } from "../planner.ts";
import type { PlannedSnapshots } from "../read-snapshots.ts";
import { foldSnapshots } from "./fold-snapshots.ts";

type SnapshotClaims = Pick<PlannedSnapshots, "sourceRows" | "blockers" | "datedByLoad"> & { readonly claims: Claims };

/** A select of k1 …, and of whether the source has that spelling of the key. */
type Candidates = readonly string[];

export async function snapshotClaims(planning: Planning): Promise<SnapshotClaims> {
  const { stage, load, schedule } = planning;
  const { snapshots, horizon, afterAll } = schedule;
  const read = await (schedule.replay ? readReplay(planning) : readOne(planning));
  const names = keyNames(load.keyColumns);
  const distinct = comparableList(load.keyColumns, staged("c", "k"));
  // Where equal keys may be spelt differently, the source's spelling wins.
  const { name: keys } = await stage.table(
    "keys",
    `SELECT row_number() OVER () AS key_id, * FROM (
  SELECT DISTINCT ON (${distinct}) ${names.join(", ")} FROM (${read.candidates.join("\nUNION ALL ")}) c ORDER BY ${distinct}, in_source DESC
) k`,
    ["key_id", ...names],
  );
  const key = await keyMatchFor(stage.db, load.keyColumns, keys);
  const { sourceRows } = read;
  const last = snapshots.at(-1) as TimedSnapshot;
  return {
    ...(read.hasDuplicates ? await setAsideDuplicates(planning, keys, sourceRows) : { sourceRows }),
    datedByLoad: load.rowTime && `c.kind IN ('inserted', 'updated') AND c.at = '${onlySnapshot(schedule).at.iso}'`,
    claims: {
      key,
      keys,
      relation: `(SELECT row_number() OVER (ORDER BY key_id, start) AS id, * FROM (${read.claimsOf(keys, key)}) c)`,
      reach: horizon,
      renewals: schedule.replay
        ? { times: timesSql(load.target, snapshots), spans: snapshots.map(({ span }) => span) }
        : undefined,
      lacks: snapshots.some(({ missing }) => missing.length > 0) ? (column) => lacksSql(snapshots, column) : undefined,
      // After its end, a key must go back to the version that it has now.
      appendsUntil:
        afterAll && (!planning.hasRows || last.interval.until === null) ? stopOf(load.target, last) : undefined,
    },
  };
}

interface Read {
  readonly candidates: Candidates;
  readonly sourceRows: readonly number[];
  readonly hasDuplicates: boolean;
  /** Claims without their ids. */
  claimsOf(keys: string, key: KeyMatch): string;
}

function lacksSql(snapshots: readonly Snapshot[], { source }: LoadColumn): string | undefined {
  const slots = snapshots.flatMap(({ missing }, slot) => (source && missing.includes(source.name) ? slot : []));
  return slots.length > 0 ? `c.first = ANY (${arrayLiteral(slots)}::int[])` : undefined;
}

function keysOf({ keyColumns }: Load, relation: string, inSource: string): string {
  return `SELECT ${keyNames(keyColumns).join(", ")}, ${inSource} AS in_source FROM ${relation} c`;
}

/** The key in the spelling of the row `r`, where there is one, and that row's values. */
function keyAndValues({ keyColumns, storedColumns }: Load): string {
  return [
    ...stageAs(keyColumns, either(staged("r", "k"), staged("k", "k")), "k"),
    ...storedColumns.map(staged("r", "v")),
  ].join(", ");
}

/** One snapshot: the same pass as a plain load's. To overwrite, it also speaks for the keys that come alive later. */
async function readOne(planning: Planning): Promise<Read> {
  const { load, schedule, hasRows, convert } = planning;
  const { target, keyColumns } = load;
  const snapshot = onlySnapshot(schedule);
  const { at, interval } = snapshot;
  const { table, sourceRows, hasDuplicates } = await comparePass(planning, "compared");
  const start = startOf(target, "t");
  const listedIn = (side: string): string =>
    `EXISTS (SELECT FROM ${side} s WHERE ${sameKey(keyColumns, staged("s", "k"), named("t"), () => true)})`;
  const spared = sparedSide(load, convert);
  const later = allOf([
    `${isLive(target, "t")} AND ${start} > ${at.sql} AND ${start} < ${stopOf(target, snapshot)}`,
    spared && `NOT ${listedIn(spared)}`,
  ]);
  const laterKeys = `(SELECT ${stageAs(keyColumns, named("t"), "k").join(", ")} FROM ${targetInScope(load)} t WHERE ${later})`;
  const overwritesLater =
    hasRows && load.withDelete && interval.bound !== "next" && (schedule.survey.latest ?? "") > at.iso;
  return {
    sourceRows: [sourceRows],
    hasDuplicates,
    candidates: [
      keysOf(load, table, "kind <> 'deleted'"),
      ...(overwritesLater ? [keysOf(load, laterKeys, "false")] : []),
    ],
    claimsOf: (keys, key) => `SELECT k.key_id, ${keyAndValues(load)}, (r.kind <> 'deleted') IS TRUE AS live, 0 AS first,
  ${load.rowTime ? `coalesce(${periodOfIso(target, "r.at")}, ${at.sql})` : at.sql} AS start, ${at.sql} AS through
FROM ${keys} k LEFT JOIN ${table} r ON ${matchKey(key, staged("r", "k"), staged("k", "k"))}`,
  };
}

/** Each run of snapshots in which a key has the same values is one claim. With deletes, so is each gap between them. */
async function readReplay(planning: Planning): Promise<Read> {
  const { load, schedule } = planning;
  const { runs, sourceRows, hasDuplicates } = await foldSnapshots(planning);
  const { snapshots } = schedule;
  const marks = marksSql(planning, runs);
  const all = `(SELECT ${[...keyNames(load.keyColumns), ...load.storedColumns.map(staged("r", "v"))].join(", ")}, first, last, true AS live
    FROM ${runs} r ${marks ? `UNION ALL ${marks}` : ""})`;
  const times = timesSql(load.target, snapshots);
  const gaps = `(r.leads AND coalesce(r.first, 1) > 0, false, 0, NULL), (r.last + 1 < r.next_first, false, r.last + 1, NULL)`;
  return {
    sourceRows,
    hasDuplicates,
    candidates: [...unsteadyKeys(planning, runs), ...(marks ? [keysOf(load, `(${marks})`, "false")] : [])],
    claimsOf: (
      keys,
      key,
    ) => `SELECT ${["r.key_id", ...keyNames(load.keyColumns, "r"), ...load.storedColumns.map(staged("r", "v"))].join(", ")},
  c.live, c.first, (${times})[c.first + 1] AS start, coalesce((${times})[c.last + 1], ${forever(load.target)}) AS through
FROM (
  SELECT k.key_id, ${keyAndValues(load)}, r.first, r.last, r.live,
    row_number() OVER time = 1 AS leads, lead(r.first, 1, ${snapshots.length}) OVER time AS next_first
  FROM ${keys} k LEFT JOIN ${all} r ON ${matchKey(key, staged("r", "k"), staged("k", "k"))}
  WINDOW time AS (PARTITION BY k.key_id ORDER BY r.first)
) r, LATERAL (VALUES (r.live IS NOT NULL, r.live, r.first, r.last)${load.withDelete ? `, ${gaps}` : ""}) c(made, live, first, last)
WHERE c.made`,
  };
}

/**
 * Runs of one snapshot each, for keys that it names but has no values for. Without deletes, those are the ones that
 * `deleted_when` marks. With deletes, they are those of skipped rows, which claim nothing and only keep a gap away.
 */
function marksSql({ load, schedule, convert }: Planning, runs: string): string | undefined {
  const { keyColumns, storedColumns, definition, withDelete } = load;
  const side = withDelete ? sparedSide(load, convert) : definition.deletedWhen && sourceSide(load, convert, "deleted");
  if (!side) return undefined;
  const columns = [...keyNames(keyColumns, "s"), ...stageAs(storedColumns, nullOf, "v")];
  return `SELECT ${columns.join(", ")}, s.slot AS first, s.slot AS last, ${withDelete ? "NULL::boolean" : "false"} AS live
FROM (SELECT DISTINCT ON (${comparableList(keyColumns, staged("s", "k"))}, d.slot) s.*, d.slot
  FROM ${readFirst(`SELECT * FROM ${side} s`)} s JOIN ${slotsSql(load, schedule.snapshots)} d ON d.dated = s.dated ${withDelete ? "OR s.dated IS NULL" : ""}) s
WHERE NOT EXISTS (SELECT FROM ${runs} r
  WHERE ${sameKey(keyColumns, staged("r", "k"), staged("s", "k"), () => true)} AND s.slot BETWEEN r.first AND r.last)`;
}

/** All keys of the source and of the rows in its time, less those that one run and one equal row last through. */
function unsteadyKeys({ load, schedule: { snapshots }, hasRows }: Planning, runs: string): Candidates {
  if (!hasRows) return [keysOf(load, runs, "true")];
  const { target, keyColumns, valueColumns } = load;
  const [first, last] = [snapshots[0] as TimedSnapshot, snapshots.at(-1) as TimedSnapshot];
  const [start, stop] = [startOf(target, "t"), stopOf(target, last)];
  const lasts = `first = 0 AND last = ${snapshots.length - 1}`;
  const concerned = allOf([isLive(target, "t"), `${start} < ${stop}`, endsAfter(target, "t", first.at.sql)]);
  const compared = last.interval.until === null ? isReadAs("data", "inplace") : isReadAs("data");
  const steady = allOf([
    `r.first IS NOT NULL AND ${start} <= ${first.at.sql} AND ${endOf(target, "t")} >= ${stop}`,
    `NOT ${anyDiffers(valueColumns, staged("r", "v"), targetValue("t"), compared)}`,
  ]);
  return [
    keysOf(load, `(SELECT * FROM ${runs} WHERE NOT (${lasts}))`, "true"),
    `SELECT ${stageAs(keyColumns, either(staged("r", "k"), named("t")), "k").join(", ")}, r.first IS NOT NULL
  FROM (SELECT * FROM ${runs} WHERE ${lasts}) r ${load.withDelete ? "FULL" : "LEFT"} JOIN (SELECT * FROM ${targetInScope(load)} t WHERE ${concerned}) t
    ON ${sameKey(keyColumns, staged("r", "k"), named("t"), () => false)} WHERE ${steady} IS NOT TRUE`,
  ];
}
