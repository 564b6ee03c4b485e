import type { Connection } from "../../../warehouse/warehouse.ts";
import type { LoadMark, StoredLoad } from "../../ledger/load-marks.ts";
import type { Survey } from "../compare/survey.ts";
import type { Blocker } from "../plan.ts";
import type { Load } from "../resolve/load.ts";
import { takeBearings } from "./bearings.ts";
import { liesInside, type TimedSnapshot, type Until, withIntervals } from "./intervals.ts";
import { type Moment, readLoadTimes } from "./moments.ts";
import { findObstacle } from "./obstacle.ts";
import { statedSnapshots } from "./snapshots.ts";
import { laterThanNow, timeInFuture, unreadableLedger, untilOutOfOrder } from "./time-blockers.ts";

/** When a load happens, and what that means beside the loads before it. */
export interface Schedule {
  /** Oldest first. A replay of no rows has none. */
  readonly snapshots: readonly TimedSnapshot[];
  readonly clock: Moment;
  /** The time came from the clock, not from an option. */
  readonly isNow: boolean;
  readonly replay: boolean;
  /** One snapshot, later than all that the target holds, with no end: versions only close and open. */
  readonly plain: boolean;
  readonly backfill: boolean;
  readonly survey: Survey;
  readonly blockers: readonly Blocker[];
  readonly notices: readonly string[];
}

/** Of a load that is no replay. */
export function onlySnapshot({ snapshots }: Schedule): TimedSnapshot {
  return snapshots[0] as TimedSnapshot;
}

export async function scheduleLoad(db: Connection, load: Load, hasRows: boolean): Promise<Schedule> {
  const { target, options } = load;
  const stated = await statedSnapshots(db, load);
  const bearings = await takeBearings(db, load, stated, hasRows);
  const { clock, snapshots, marks, survey, seen } = bearings;
  const blockers: Blocker[] = [];
  const notices: string[] = [];
  const last = snapshots.at(-1)?.at;

  let until = await statedUntil(db, load, last ?? clock, clock, blockers);
  if (last && last.exact > clock.exact) blockers.push(timeInFuture("The load's time", last, target));
  if (stated && target.ledger.runsExist && !target.ledger.readable) blockers.push(unreadableLedger(target));
  if (!stated && seen !== undefined) {
    if (seen > clock.iso) blockers.push(laterThanNow(seen, target));
    else notices.push("The periods are dates, and today has been loaded before: this load restates today.");
    until ??= { bound: "open" };
  }
  if (!until && seen !== undefined) {
    const obstacle = await findObstacle(db, load, bearings);
    if (obstacle) blockers.push(obstacle.blocker);
    until = obstacle?.until;
  }
  const timed = await withIntervals(db, target, snapshots, marks, until);
  const bounded = timed.at(-1)?.interval.until !== null;
  if (stated) notices.push(...effectsOnLoads(timed, marks));
  for (const { name } of load.source.dated?.files ?? []) {
    if (!snapshots.some(({ file }) => file === name)) notices.push(`${name} has no rows, so it is skipped.`);
  }
  const replay = Boolean(options.atColumn !== undefined || options.atFilename);
  const backfill = stated !== undefined && (seen !== undefined || bounded);
  const plain = !replay && !bounded && (survey.latest === null || survey.latest < (last ?? clock).iso);
  return { snapshots: timed, clock, isNow: !stated, replay, plain, backfill, survey, blockers, notices };
}

async function statedUntil(
  db: Connection,
  load: Load,
  last: Moment,
  clock: Moment,
  blockers: Blocker[],
): Promise<Until | undefined> {
  const text = load.options.until;
  if (text === undefined) return undefined;
  if (text === "open" || text === "next") return { bound: text };
  const [until] = (await readLoadTimes(db, load.target, [text], "--until")) as [Moment];
  if (until.exact > clock.exact) blockers.push(timeInFuture("--until", until, load.target));
  if (until.iso > last.iso) return { bound: "time", iso: until.iso };
  blockers.push(untilOutOfOrder(last, until, load.target));
  return { bound: "next" };
}

/** What a load in the past means for the loads that the ledger has. */
function effectsOnLoads(snapshots: readonly TimedSnapshot[], marks: readonly LoadMark[]): string[] {
  const runsWith = (holds: (mark: LoadMark, interval: StoredLoad) => boolean): string => {
    const found = marks.filter((mark) => snapshots.some(({ interval }) => holds(mark, interval)));
    const runs = [...new Set(found.map(({ run }) => run))];
    return runs.length === 0 ? "" : `${runs.length === 1 ? "run" : "runs"} ${runs.join(", ")}`;
  };
  const overwritten = runsWith((mark, interval) => interval.bound !== "next" && liesInside(mark, interval));
  const partial = runsWith((mark, { until }) => mark.at === until && mark.leftOut > 0);
  return [
    runsWith((mark, { at }) => mark.at === at) && "An earlier load has the same time: this one restates it.",
    overwritten && `This overwrites what ${overwritten} loaded within its interval.`,
    partial &&
      `Some keys were left out of ${partial}, where this interval ends. From then on, they have the values that they have now.`,
  ].filter(Boolean);
}
