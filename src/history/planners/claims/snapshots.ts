/** Snapshots as claims. Only the keys that may change are staged. */

import { allOf, arrayLiteral } from "../../../warehouse/sql.ts";
import { timesSql } from "../../load/horizon.ts";
import type { LoadColumn } from "../../load/load.ts";
import type { TimedSnapshot } from "../../load/schedule.ts";
import { onlySnapshot, stopOf } from "../../load/schedule.ts";
import { targetInScope } from "../../load/scope.ts";
import type { Snapshot } from "../../load/snapshots.ts";
import { sparedSide } from "../../load/source-side.ts";
import { keyMatchFor, keyNames, matchKey } from "../../patch/steps.ts";
import { comparableList, named, sameKey, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { periodOfIso, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import { planClaims } from "../claims.ts";
import { comparePass } from "../compare.ts";
import { setAsideDuplicates } from "../duplicate-keys.ts";
import type { Planning } from "../planner.ts";
import type { PlannedSnapshots } from "../read-snapshots.ts";
import { partBeforeAll } from "./before-all.ts";
import type { Read } from "./read.ts";
import { keyAndValues, keysOf } from "./read.ts";
import { readReplay } from "./replay.ts";

export async function planSnapshots(planning: Planning): Promise<PlannedSnapshots> {
  const { stage, load, schedule } = planning;
  const { snapshots, horizon, afterAll } = schedule;
  const read = await (schedule.replay ? readReplay(planning) : readOne(planning));
  const { sourceRows, parted } = read;
  const names = keyNames(load.keyColumns);
  const distinct = comparableList(load.keyColumns, staged("c", "k"));
  // Where equal keys may be spelt differently, the source's spelling wins.
  const candidates = `SELECT row_number() OVER () AS key_id, * FROM (
  SELECT DISTINCT ON (${distinct}) ${names.join(", ")} FROM (${read.candidates.join("\nUNION ALL ")}) c ORDER BY ${distinct}, in_source DESC
) k`;
  // Parted keys keep their ids, since their changes are listed with those of the other part.
  const select = parted ? `SELECT key_id, ${names.join(", ")} FROM ${parted.rest} WHERE place = 1` : candidates;
  const { name: keys } = await stage.table("keys", select, ["key_id", ...names]);
  const key = await keyMatchFor(stage.db, load.keyColumns, keys);
  const sifted = read.hasDuplicates ? await setAsideDuplicates(planning, keys, sourceRows) : { sourceRows };
  const last = snapshots.at(-1) as TimedSnapshot;
  stage.progress("Rewriting periods");
  const claims: Claims = {
    key,
    keys,
    relation: `(SELECT key_id * ${snapshots.length} + first AS id, * FROM (${read.claimsOf(keys, key)}) c)`,
    complete: read.complete,
    reach: horizon,
    renewals: schedule.replay
      ? { times: timesSql(load.target, snapshots), spans: snapshots.map(({ span }) => span) }
      : undefined,
    lacks: snapshots.some(({ missing }) => missing.length > 0) ? (column) => lacksSql(snapshots, column) : undefined,
    // After its end, a key must go back to the version that it has now.
    appendsUntil:
      afterAll && (!planning.hasRows || last.interval.until === null) ? stopOf(load.target, last) : undefined,
  };
  const complete = parted?.complete ?? (await partBeforeAll(planning, claims));
  const planned = await planClaims(planning, claims);
  return {
    ...(complete ? await complete(planned) : planned),
    ...sifted,
    datedByLoad: load.rowTime && `c.kind IN ('inserted', 'updated') AND c.at = '${onlySnapshot(schedule).at.iso}'`,
  };
}

function lacksSql(snapshots: readonly Snapshot[], { source }: LoadColumn): string | undefined {
  const slots = snapshots.flatMap(({ missing }, slot) => (source && missing.includes(source.name) ? slot : []));
  return slots.length > 0 ? `c.first = ANY (${arrayLiteral(slots)}::int[])` : undefined;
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
