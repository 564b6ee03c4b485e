/** Damaged rows that a comparison passes over or miscounts. They are looked for only where there is a sign of them. */

import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { allOf, displayName } from "../../warehouse/sql.ts";
import type { Load } from "../load/load.ts";
import { onlySnapshot, type Schedule } from "../load/schedule.ts";
import { targetInScope } from "../load/scope.ts";
import { sourceSide, sparedSide } from "../load/source-side.ts";
import { evidence } from "../patch/evidence.ts";
import { liesAhead } from "../patch/key-states.ts";
import { keyNames } from "../patch/steps.ts";
import { comparableList, named, sameKey, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { covers, isOpen, startOf } from "../table/periods.ts";
import type { Loading } from "./planner.ts";
import type { PlannedSnapshots } from "./read-snapshots.ts";

export async function withDamage(
  loading: Loading,
  schedule: Schedule,
  planned: PlannedSnapshots,
): Promise<{ planned: PlannedSnapshots; notices: string[] }> {
  const { stage, load, hasRows, convert } = loading;
  const { target, keyColumns, source } = load;
  const { survey } = schedule;
  const notices: string[] = [];
  if (!hasRows || planned.blockers?.length) return { planned, notices };
  const key = comparableList(keyColumns, named("t"));
  const tell = async (what: string, condition: string, fewest: number = 1): Promise<boolean> => {
    const select = `SELECT ${key} FROM ${targetInScope(load)} t WHERE ${condition}
      GROUP BY ${key} HAVING count(*) >= ${fewest} ORDER BY ${key}`;
    const found = await evidence(stage.db, target, keyColumns, select);
    if (found)
      notices.push(
        `${displayName(target.name)} has ${what} (${found.examples}). See \`yore check\` and \`yore repair\`.`,
      );
    return found !== undefined;
  };

  if (survey.future > 0) await tell("rows that start or end later than now", liesAhead(target, "t"));
  if (survey.startless > 0) await tell("rows with no start", `${startOf(target, "t")} IS NULL`);
  if (survey.startless > 0 && schedule.plain && load.withDelete)
    await stage.run(goneWithoutStartSql(loading, schedule, planned));
  if (schedule.snapshots.length !== 1 || schedule.replay || (survey.liveAndClosed === 0 && isGuarded(load)))
    return { planned, notices };

  // Each of a key's live rows was counted as a row of the source. Of the two tests, the cheaper comes first.
  const live = allOf([covers(target, "t", onlySnapshot(schedule).at.sql), isLive(target, "t")]);
  const twice = (): Promise<boolean> => tell("keys with two versions at once", live, 2);
  if (source.kept === "computed" && !(await twice())) return { planned, notices };
  const rows = await stage.db.count(`SELECT count(*) FROM ${sourceSide(load, convert)} s`);
  const miscounted = rows < Number(planned.sourceRows[0]) && (source.kept === "computed" || (await twice()));
  return { planned: miscounted ? { ...planned, sourceRows: [rows] } : planned, notices };
}

/** An index keeps a key from being open twice. Before PostgreSQL 15, yore's own is on expressions, so its twin tells. */
function isGuarded({ target, keyColumns }: Load): boolean {
  const allowed = [...namesOf(keyColumns), target.roles.valid_to.name];
  return (target.table?.uniqueKeys ?? []).some(
    ({ name, columns, proven, partial }) =>
      name.endsWith("_4_key") || ((proven || partial) && columns.every((column) => allowed.includes(column))),
  );
}

/** Such a row holds at no time, so its key was not seen to be gone. As a change, it blocks and can be left out. */
function goneWithoutStartSql({ load, convert }: Loading, schedule: Schedule, { changes }: PlannedSnapshots): string {
  const { target, keyColumns } = load;
  const names = keyNames(keyColumns).join(", ");
  const lacks = (relation: string | undefined): string | undefined =>
    relation &&
    `NOT EXISTS (SELECT 1 FROM ${relation} s WHERE ${sameKey(keyColumns, staged("s", "k"), staged("c", "k"), () => true)})`;
  const rows = `SELECT DISTINCT ON (${comparableList(keyColumns, named("t"))}) ${stageAs(keyColumns, named("t"), "k").join(", ")}
  FROM ${targetInScope(load)} t WHERE ${allOf([`${startOf(target, "t")} IS NULL`, isOpen(target, "t"), isLive(target, "t")])}`;
  return `INSERT INTO ${changes} (id, key_id, at, kind, ${names})
SELECT -row_number() OVER (), -row_number() OVER (), '${onlySnapshot(schedule).at.iso}', 'deleted', ${names} FROM (${rows}) c
WHERE ${allOf([changes, sourceSide(load, convert), sparedSide(load, convert)].map(lacks))}`;
}
