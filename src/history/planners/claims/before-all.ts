/**
 * Snapshots from before a history's first load. Most keys had their first values then already, so their first rows
 * only start sooner, and need no planner.
 */

import { literal, qualified } from "../../../warehouse/sql.ts";
import { remembered } from "../../ledger/memory.ts";
import { isUsedAs } from "../../load/load.ts";
import type { TimedSnapshot } from "../../load/schedule.ts";
import { targetValue } from "../../load/source-side.ts";
import { changeList } from "../../patch/staged-changes.ts";
import type { PatchStep } from "../../patch/steps.ts";
import { keyNames, rowsOfKeys } from "../../patch/steps.ts";
import { anyDiffers, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, periodOfIso, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import type { Planned, Planning } from "../planner.ts";
import type { Stamp } from "../row-values.ts";
import { dbtRoles, roleColumns, touchRoles } from "../row-values.ts";

/** Takes those keys out of the claims' `keys`. Gives what adds them to the plan of the others. */
export async function partBeforeAll(
  planning: Planning,
  claims: Claims,
): Promise<((planned: Planned) => Promise<Planned>) | undefined> {
  const begins = await firstLoadTime(planning);
  if (!begins) return undefined;
  const { stage, load, schedule } = planning;
  const { target, keyColumns, valueColumns } = load;
  const [first, last] = [schedule.snapshots[0] as TimedSnapshot, schedule.snapshots.at(-1) as TimedSnapshot];
  const [start, names] = [startOf(target, "t"), keyNames(keyColumns).join(", ")];
  const parts = { at: "c.start", kind: "'inserted'", key: staged("c", "k"), new: targetValue("t"), shown: false };
  const { name: sooner } = await stage.table(
    "sooner",
    `SELECT -row_number() OVER () AS id, c.key_id, ${changeList({ keyColumns, valueColumns }, parts)}
FROM ${rowsOfKeys(target, claims.key, claims.relation)}
WHERE c.live AND c.start = ${first.at.sql} AND c.through >= ${last.at.sql}
  AND ${start} = ${begins} AND ${endOf(target, "t")} > ${begins} AND ${isLive(target, "t")}
  AND NOT ${anyDiffers(valueColumns, staged("c", "v"), targetValue("t"), isUsedAs("data"))}`,
    ["id", "key_id", ...keyNames(keyColumns)],
  );
  await stage.run(`DELETE FROM ${claims.keys} WHERE key_id IN (SELECT key_id FROM ${sooner})`);
  await stage.analyse(claims.keys, ["key_id", ...keyNames(keyColumns)]);

  return async (planned) => {
    await stage.run(`INSERT INTO ${planned.keys} (key_id, ${names}) SELECT key_id, ${names} FROM ${sooner}`);
    await stage.analyse(planned.keys, ["key_id", ...keyNames(keyColumns)]);
    await stage.run(`INSERT INTO ${sooner} TABLE ${planned.changes}`);
    const step = (stamp: Stamp): PatchStep => {
      const values = roleColumns(load, {
        valid_from: first.at.sql,
        ...dbtRoles(load, first.at.sql),
        ...touchRoles(stamp),
      });
      return {
        op: "alter",
        title: "Starting versions sooner",
        rows: `(SELECT key_id, ${names}, ${begins} AS start FROM ${sooner} WHERE id < 0)`,
        values,
        before: values.size === 1 ? new Map([[target.roles.valid_from.name, "c.start"]]) : undefined,
      };
    };
    return { ...planned, changes: sooner, steps: (stamp, states) => [step(stamp), ...planned.steps(stamp, states)] };
  };
}

/** As SQL, if that load follows the snapshots, and neither the rows nor the memory know of an earlier time. */
async function firstLoadTime({ stage, load, schedule, hasRows }: Planning): Promise<string | undefined> {
  const { target, options, valueColumns, rowsHaveIds } = load;
  const { horizon, snapshots, survey } = schedule;
  const [next] = horizon.sightings;
  const follows = next && next.saw !== "none" && snapshots.every(({ at }) => at.iso < next.at);
  const simply = horizon.ownBoundaries && !horizon.otherTools && options.where === undefined && !rowsHaveIds;
  const readsAll = valueColumns.every(({ source, lost }) => source && !lost);
  if (!hasRows || target.cluster || survey.live > 0 || !follows || !simply || !readsAll) return undefined;
  const time = periodOfIso(target, literal(next.at));
  const memory = remembered(target.ledger);
  const earlier = [
    `SELECT 1 FROM ${qualified(target.name)} t WHERE (${startOf(target, "t")} >= ${time}) IS NOT TRUE`,
    ...(memory ? [`SELECT 1 FROM ${memory} m WHERE least(at, since) < ${time}`] : []),
  ];
  for (const select of earlier) if ((await stage.db.query(`${select} LIMIT 1`)).rowCount > 0) return undefined;
  return time;
}
