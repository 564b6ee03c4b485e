/** A rewrite that overwrites nothing: the changes follow from the source's runs, and the versions from the changes. */

import { isUsedAs, type Load } from "../../load/load.ts";
import { keyNames, type PatchStep } from "../../patch/steps.ts";
import { closeVersions, overwriteInPlace, settleOlderRows } from "../../planners/forward.ts";
import type { Planning, Rewritten } from "../../planners/planner.ts";
import type { Stamp } from "../../planners/row-values.ts";
import { forever } from "../../table/periods.ts";
import { changesSql, heldSql, versionsSql } from "./append-sql.ts";
import type { CandidateKeys } from "./candidate-keys.ts";
import { isOneSpan, type Slot, someLackColumns } from "./slots.ts";
import { addVersions, WANTED_STATE, wantedSql } from "./wanted-rows.ts";

/** No row lies in the snapshots' time, and no value has to be taken from an earlier version. */
export function onlyAppends({ load, schedule, hasRows }: Planning, slots: readonly Slot[]): boolean {
  if (!isOneSpan(slots) || someLackColumns(slots)) return false;
  return !hasRows || (schedule.replay && !schedule.backfill && !load.storedColumns.some(isUsedAs("carried")));
}

export async function planAppend(
  planning: Planning,
  slots: readonly Slot[],
  runs: string,
  candidates: CandidateKeys,
): Promise<Rewritten> {
  const { stage, load, hasRows } = planning;
  const { keys } = candidates;
  const held = hasRows ? (await stage.table("held", heldSql(load, candidates), ["key_id"])).name : undefined;
  return stage.withoutNestedLoops(async () => {
    const { name: changes } = await stage.table("changes", changesSql(planning, slots, candidates, runs, held), [
      "key_id",
      "kind",
    ]);
    if (held)
      await stage.run(`DELETE FROM ${keys} k WHERE NOT EXISTS (SELECT FROM ${changes} c WHERE c.key_id = k.key_id)`);
    const { name: versions } = await stage.table("versions", versionsSql(load, slots, changes, held), [
      "key_id",
      "held",
      "overwritten",
      ...keyNames(load.keyColumns),
    ]);
    return {
      changes,
      keys,
      values: `(SELECT * FROM ${versions} WHERE NOT held)`,
      present: `(SELECT key_id FROM ${versions} WHERE stop = ${forever(load.target)} AND NOT held)`,
      steps: (stamp, states) => appendSteps(load, stamp, versions, states),
    };
  });
}

function appendSteps(load: Load, stamp: Stamp, versions: string, states: string | undefined): PatchStep[] {
  const wanted = wantedSql(load, versions, ["v.held, v.overwritten", ...keyNames(load.keyColumns, "v")]);
  const rows = (which: string): string => `(SELECT * FROM (${wanted}) w WHERE ${which})`;
  const add = addVersions(load, stamp, rows("deleted OR NOT held"));
  if (!states) return [add];
  const written = `NOT held OR overwritten OR stop < ${forever(load.target)}`;
  const firsts = `(SELECT DISTINCT ON (key_id) * FROM ${versions} WHERE ${written} ORDER BY key_id, start)`;
  const closed = rows(`held AND NOT deleted AND stop < ${forever(load.target)}`);
  return [
    ...settleOlderRows(load, stamp, states, firsts, "c.start"),
    ...overwriteInPlace(load, stamp, `(SELECT * FROM ${versions} WHERE held AND overwritten)`),
    { ...closeVersions(load, stamp, closed, WANTED_STATE), firstTouch: "NOT c.overwritten" },
    add,
  ];
}
