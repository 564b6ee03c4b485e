/** A load of one snapshot or of many: which planner it takes, and what each snapshot comes to. */

import { Refusal } from "../../refusal.ts";
import { formatTime } from "../../text/time.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { changedKeys } from "../ledger/entries.ts";
import type { Guarded } from "../load/guards.ts";
import { guardsOf } from "../load/guards.ts";
import type { Load } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import type { Schedule } from "../load/schedule.ts";
import { askHowFar, scheduleLoad } from "../load/schedule.ts";
import type { Snapshot } from "../load/snapshots.ts";
import { likelySnapshots, statedSnapshots } from "../load/snapshots.ts";
import { sourceRows, sourceSide } from "../load/source-side.ts";
import type { Measured } from "../patch/patch.ts";
import type { Tally } from "../patch/staged-changes.ts";
import { countsOf, isKept, timesOf, totalOf } from "../patch/staged-changes.ts";
import type { LoadSummary, PlanSummary } from "../patch/summary.ts";
import { planSnapshots } from "./claims/snapshots.ts";
import { withDamage } from "./damage.ts";
import { planForward } from "./forward.ts";
import type { Loading, Planned, Planning } from "./planner.ts";
import { planNothing, withMisfits } from "./planner.ts";
import type { Reading } from "./stage-load.ts";

/** A planner's work, with each snapshot's count of rows in scope. */
export interface PlannedSnapshots extends Planned {
  readonly sourceRows: readonly number[];
}

export async function readSnapshots(loading: Loading, mayReadInPlace: boolean): Promise<Reading> {
  const { stage, load } = loading;
  const likely = await likelySnapshots(stage.db, load);
  try {
    if (likely) return await stage.attempt(() => readListed(loading, likely, mayReadInPlace));
  } catch (error) {
    // A snapshot that the sample missed looks like one that came late.
    if (!(error instanceof Refusal && error.has("transaction_conflict"))) throw error;
  }
  return readListed(loading, await statedSnapshots(stage.db, load), mayReadInPlace);
}

async function readListed(
  loading: Loading,
  stated: readonly Snapshot[] | undefined,
  mayReadInPlace: boolean,
): Promise<Reading> {
  const { stage, load, hasRows } = loading;
  const schedule = await scheduleLoad(stage, load, hasRows, stated);
  const { snapshots, clock, replay } = schedule;
  const compared = await withMisfits(loading, (each) =>
    choosePlanner({ ...each, schedule, source: sourceSide(each.load, each.convert) }, mayReadInPlace),
  );
  const { planned, notices } = await withDamage(loading, schedule, compared);
  const last = snapshots.at(-1)?.interval;
  const statesDeletes = async (): Promise<boolean> =>
    load.definition.deletedWhen !== undefined &&
    !load.source.skipped &&
    (await stage.db.query(`SELECT FROM ${sourceRows(load, "deleted")} s LIMIT 1`)).rowCount > 0;
  return {
    ...schedule,
    planned,
    empty: planned.sourceRows.every((rows) => rows === 0) && !(await statesDeletes()),
    about: {
      at: (snapshots[0]?.at ?? clock).iso,
      until: last?.until ?? null,
      untilNext: last?.bound === "next" && !schedule.plain && !schedule.afterAll,
      backfill: schedule.backfill,
      replay,
      ownTimes: replay || load.rowTime !== undefined,
      details: { sharedTimes: schedule.sharedTimes.length > 0 ? schedule.sharedTimes : undefined },
      blockers: schedule.blockers,
      notices: [...schedule.notices, ...notices],
    },
    judge: (db, measured) => judgeSnapshots(db, load, schedule, planned, measured),
  };
}

/** The one place that picks a load's planner. */
async function choosePlanner(planning: Planning, mayReadInPlace: boolean): Promise<PlannedSnapshots> {
  const { load, schedule } = planning;
  if (load.source.skipped || schedule.snapshots.length === 0)
    return { ...(await planNothing(planning)), sourceRows: [] };
  if (schedule.plain) {
    const asItIs = !load.target.table && load.source.kept !== "computed" && !load.options.leaveOut && !load.rowTime;
    // A cluster's workers would compute hashes under the run's settings.
    const hashedAfar = load.target.cluster && load.storedColumns.some(isUsedAs("hash"));
    return planForward(planning, mayReadInPlace && asItIs && !hashedAfar);
  }
  return planSnapshots(planning);
}

async function judgeSnapshots(
  db: Connection,
  load: Load,
  schedule: Schedule,
  planned: PlannedSnapshots,
  { tallies, present, leftOut }: Measured,
): Promise<Partial<PlanSummary>> {
  const { snapshots, survey, replay } = schedule;
  const byTime = new Map<string | null, Tally[]>();
  for (const tally of tallies) byTime.set(tally.at, [...(byTime.get(tally.at) ?? []), tally]);

  const guarded: Guarded[] = [];
  let everLive = survey.live;
  const loads = snapshots.map(({ interval: { at, until }, file }, index): LoadSummary => {
    const own = replay ? (byTime.get(at) ?? []) : tallies;
    const rows = planned.sourceRows[index] ?? 0;
    const inserted = totalOf(own, "inserted");
    const counts = countsOf(own, Math.max(0, rows - totalOf(own, "inserted", "updated", "inplace")));
    // Keys that the source has twice are in no count of it.
    const atLeast = index === 0 ? survey.live : 0;
    const live = load.withDelete ? Math.max(atLeast, rows - inserted + totalOf(own, "deleted")) : everLive;
    guarded.push({ ...counts, live, name: replay ? () => file ?? formatTime(at, load.target.timeZone) : undefined });
    everLive += inserted - totalOf(own, "deleted");
    return { at, until, ...(file ? { file } : {}), ...counts };
  });
  const counts = countsOf(
    tallies,
    loads.reduce((sum, { unchanged }) => sum + unchanged, 0),
  );
  const presentChanges = changedKeys(present ?? counts);
  return {
    loads,
    counts,
    presentChanges,
    guards: guardsOf(load, guarded),
    blockers: await askHowFar(db, load, schedule, presentChanges),
    details: load.rowTime
      ? { dated: await timesOf(db, `(SELECT * FROM ${planned.changes} c WHERE ${isKept(leftOut)})`) }
      : {},
  };
}
