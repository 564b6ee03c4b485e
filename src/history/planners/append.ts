/** Claims that overwrite nothing: each is compared with the one before it, and the versions follow from the changes. */

import type { LoadColumn, RowShape } from "../load/load.ts";
import { isReadAs, isUsedAs } from "../load/load.ts";
import { targetValue } from "../load/source-side.ts";
import { fenced } from "../patch/stage.ts";
import { changeList } from "../patch/staged-changes.ts";
import type { PatchStep } from "../patch/steps.ts";
import { keyNames, rowsOfKeys } from "../patch/steps.ts";
import type { Side } from "../table/comparing.ts";
import { anyDiffers, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { forever, isOpen, startOf } from "../table/periods.ts";
import type { Claims } from "./claims.ts";
import { closeVersions, overwriteInPlace, settleOlderRows } from "./forward.ts";
import type { Planned, Work } from "./planner.ts";
import type { Stamp } from "./row-values.ts";
import { addVersions, WANTED_STATE, wantedSql, withInPlaceValues } from "./wanted-rows.ts";

/** Each key's last claim holds until `stop`. */
export async function planAppend(work: Work, claims: Claims, stop: string): Promise<Planned> {
  const { stage, shape, hasRows } = work;
  const { key, keys } = claims;
  const end = forever(shape.target);
  const held = hasRows ? (await stage.table("held", heldSql(shape, claims), ["key_id"])).name : undefined;
  return stage.withoutNestedLoops(async () => {
    const { name: changes } = await stage.table("changes", changesSql(work, claims, held, stop === end), [
      "key_id",
      "kind",
    ]);
    const unchanged = `NOT EXISTS (SELECT FROM ${changes} c WHERE c.key_id = k.key_id)`;
    if (held) await stage.run(`DELETE FROM ${keys} k WHERE ${unchanged}`);
    const joinedBy = ["key_id", "held", "overwritten", ...keyNames(shape.keyColumns)];
    const { name: versions } = await stage.table("versions", versionsSql(shape, stop, changes, held), joinedBy);
    return {
      key,
      keys,
      changes,
      values: `(SELECT * FROM ${versions} WHERE NOT held)`,
      present: presentSql(shape, versions, held),
      traceless: `(SELECT id FROM ${claims.relation} c WHERE NOT EXISTS (SELECT FROM ${changes} b WHERE b.claim_id = c.id AND b.kind <> 'inplace'))`,
      steps: (stamp, states) => appendSteps(shape, stamp, versions, states),
    };
  });
}

function keyAndValues({ keyColumns, storedColumns }: RowShape, row: string): string {
  return [...keyNames(keyColumns, row), ...storedColumns.map(staged(row, "v"))].join(", ");
}

/** A key's open version counts as a claim before the first. */
function heldSql({ target, keyColumns, storedColumns }: RowShape, { key, keys }: Claims): string {
  const columns = ["c.key_id", ...keyNames(keyColumns, "c"), ...stageAs(storedColumns, targetValue("t"), "v")];
  return `SELECT ${columns.join(", ")}, ${startOf(target, "t")} AS start
FROM ${rowsOfKeys(target, key, keys)} WHERE ${isOpen(target, "t")} AND ${isLive(target, "t")}`;
}

/** How the claim `c` stands to the one before it in the window `time`, as SQL. */
export interface Succession {
  readonly at?: string;
  /** The key is live just before it. */
  readonly follows?: string;
  /** It is an open version that stands in for a claim. */
  readonly held?: string;
  /** The last claims stay open. Only then do in-place values count. */
  readonly open: boolean;
}

/** The claim `c` as a change from the one before it; `kind` is NULL if it is none. */
export function besidePrevious({ shape, previewed }: Work, succession: Succession): string {
  const { at = "c.start", follows = "lag(c.live) OVER time", held = "false", open } = succession;
  const previous: Side = (_, index) => `lag(c.v${index + 1}) OVER time`;
  const differ = (use: LoadColumn["use"]): string =>
    anyDiffers(shape.valueColumns, staged("c", "v"), previous, isReadAs(use));
  // A second open version makes a change, so that its key is found to be broken.
  const kind = `CASE WHEN (${follows}) IS NOT TRUE THEN CASE WHEN c.live AND NOT (${held}) THEN 'inserted' END
    WHEN NOT c.live THEN 'deleted' WHEN ${held} OR ${differ("data")} THEN 'updated' WHEN ${open && differ("inplace")} THEN 'inplace' END`;
  const parts = { at, kind, key: staged("c", "k"), new: staged("c", "v"), old: previous, shown: previewed };
  return changeList(shape, { ...parts, hasOld: follows });
}

/** When the version that `c` starts ends, and when the next one starts, where each row of the window `time` is a boundary. */
export function besideNext(stop: string, mayDelete: boolean = true): string {
  // Each distinct lead() fetches the row again.
  const next = "lead(c.start) OVER time";
  const nextLive = `CASE WHEN lead(c.live) OVER time THEN ${next} ELSE lead(c.start, 2) OVER time END`;
  return `coalesce(${next}, ${stop}) AS stop, ${mayDelete ? nextLive : next} AS next_start`;
}

/** Where the version before the version `v` ends, if they meet. */
export const PREVIOUS_STOP = "CASE v.kind WHEN 'updated' THEN v.start END AS previous_stop";

function changesSql(work: Work, { relation }: Claims, held: string | undefined, open: boolean): string {
  const { shape } = work;
  const sequence = [
    `SELECT c.id, c.key_id, ${keyAndValues(shape, "c")}, c.start, c.live FROM ${relation} c`,
    ...(held ? [`SELECT NULL, h.key_id, ${keyAndValues(shape, "h")}, h.start, true FROM ${held} h`] : []),
  ];
  const beside = `SELECT c.id AS claim_id, c.key_id, c.start, c.live, ${besidePrevious(work, { held: "c.id IS NULL", open })}
FROM (${sequence.join(" UNION ALL ")}) c WINDOW time AS (PARTITION BY c.key_id ORDER BY c.start)`;
  return `SELECT row_number() OVER () AS id, * FROM ${fenced(beside)} c WHERE kind IS NOT NULL`;
}

/** A version holds until its key's next change, and ends up with the last in-place values that it was given. */
function versionsSql(shape: RowShape, stop: string, changes: string, held: string | undefined): string {
  const sequence = [
    `SELECT c.key_id, ${keyAndValues(shape, "c")}, c.start, c.live, c.kind FROM ${changes} c WHERE c.kind <> 'inplace'`,
    ...(held ? [`SELECT h.key_id, ${keyAndValues(shape, "h")}, h.start, true, 'held' FROM ${held} h`] : []),
  ];
  const periods = `SELECT c.*, ${besideNext(stop)}
  FROM (${sequence.join(" UNION ALL ")}) c WINDOW time AS (PARTITION BY c.key_id ORDER BY c.start)`;
  // Joined by the version's start, since a range would set each change of a key against each of its versions.
  const overwrites = `SELECT DISTINCT ON (key_id, since) * FROM (
    SELECT c.*, max(start) FILTER (WHERE kind <> 'inplace') OVER (PARTITION BY key_id ORDER BY start) AS since FROM ${changes} c
    WHERE ${shape.valueColumns.some(isUsedAs("inplace"))}
  ) c WHERE kind = 'inplace' ORDER BY key_id, since, start DESC`;
  const columns = [
    `v.key_id, v.start, v.stop, ${PREVIOUS_STOP}, v.next_start`,
    "v.kind = 'held' AS held, i.id IS NOT NULL AS overwritten",
    ...keyNames(shape.keyColumns, "v"),
    ...withInPlaceValues(shape, "i.id IS NOT NULL"),
  ];
  return `SELECT ${columns.join(", ")}
FROM ${fenced(periods)} v
LEFT JOIN (${overwrites}) i ON i.key_id = v.key_id AND coalesce(i.since, '-infinity') = CASE v.kind WHEN 'held' THEN '-infinity' ELSE v.start END
WHERE v.kind <> 'deleted'`;
}

function presentSql({ target, valueColumns }: RowShape, versions: string, held: string | undefined): string {
  const open = `(SELECT * FROM ${versions} WHERE stop = ${forever(target)})`;
  if (!held) return `(SELECT key_id, 'inserted' AS kind FROM ${open} v)`;
  const differ = (use: LoadColumn["use"]): string =>
    anyDiffers(valueColumns, staged("v", "v"), staged("h", "v"), isReadAs(use));
  return `(SELECT * FROM (
    SELECT key_id, CASE WHEN v.start IS NULL THEN 'deleted' WHEN h.start IS NULL THEN 'inserted'
      WHEN ${differ("data")} THEN 'updated' WHEN ${differ("inplace")} THEN 'inplace' END AS kind
    FROM ${open} v FULL JOIN ${held} h USING (key_id)
  ) p WHERE kind IS NOT NULL)`;
}

function appendSteps(shape: RowShape, stamp: Stamp, versions: string, states: string | undefined): PatchStep[] {
  const wanted = wantedSql(shape, versions, ["v.held, v.overwritten", ...keyNames(shape.keyColumns, "v")]);
  const rows = (which: string): string => `(SELECT * FROM (${wanted}) w WHERE ${which})`;
  const add = addVersions(shape, stamp, rows("deleted OR NOT held"));
  if (!states) return [add];
  const written = `NOT held OR overwritten OR stop < ${forever(shape.target)}`;
  const firsts = `(SELECT DISTINCT ON (key_id) * FROM ${versions} WHERE ${written} ORDER BY key_id, start)`;
  const closed = rows(`held AND NOT deleted AND stop < ${forever(shape.target)}`);
  return [
    ...settleOlderRows(shape, stamp, states, firsts, "c.start"),
    ...overwriteInPlace(shape, stamp, `(SELECT * FROM ${versions} WHERE held AND overwritten)`),
    { ...closeVersions(shape, stamp, closed, WANTED_STATE), firstTouch: "NOT c.overwritten" },
    add,
  ];
}
