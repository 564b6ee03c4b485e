import type { Connection } from "../../../warehouse/warehouse.ts";
import { forever } from "../../layout/period-sql.ts";
import { type LoadMark, loadMarks, type StoredLoad } from "../../ledger/load-marks.ts";
import { firstBoundaryInside, NO_ROWS, type Survey, surveyTarget } from "../compare/survey.ts";
import type { Blocker } from "../plan.ts";
import type { Load } from "../resolve/load.ts";
import { firstInTheWay, intervalsOf, type Until } from "./intervals.ts";
import { type Moment, readClock, readMoments } from "./moments.ts";
import { type Snapshot, statedSnapshots } from "./snapshots.ts";
import { askForUntil, laterThanNow, timeInFuture, unreadableLedger, untilOutOfOrder } from "./time-blockers.ts";

/** A snapshot and the interval that it is the state over. */
export interface TimedSnapshot extends Snapshot {
  readonly interval: StoredLoad;
  /** The interval's end as SQL; infinity when it is open. */
  readonly stop: string;
  /** It starts where the one before it ends, with no full load at that time. */
  readonly continues: boolean;
}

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

interface Bearings {
  readonly clock: Moment;
  readonly snapshots: readonly Snapshot[];
  readonly marks: readonly LoadMark[];
  readonly anotherTools: boolean;
  readonly survey: Survey;
  /** The latest time that the ledger or the rows have seen, from the first snapshot's on. */
  readonly seen: string | undefined;
}

/** Of a load that is no replay. */
export function onlySnapshot({ snapshots }: Schedule): TimedSnapshot {
  return snapshots[0] as TimedSnapshot;
}

export function scopeOf(load: Load): string | null {
  return load.options.where?.trim() ?? null;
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
  const timed = await withIntervals(db, load, bearings, until);
  const bounded = timed.at(-1)?.interval.until !== null;
  if (stated && marks.some((mark) => snapshots.some(({ at }) => at.iso === mark.at))) {
    notices.push("An earlier load has the same time: this one restates it.");
  }
  const replay = Boolean(options.atColumn !== undefined || options.atFilename);
  const backfill = stated !== undefined && (seen !== undefined || bounded);
  const plain = !replay && !bounded && (survey.latest === null || survey.latest < (last ?? clock).iso);
  return { snapshots: timed, clock, isNow: !stated, replay, plain, backfill, survey, blockers, notices };
}

async function takeBearings(
  db: Connection,
  load: Load,
  stated: Snapshot[] | undefined,
  hasRows: boolean,
): Promise<Bearings> {
  const { target } = load;
  const clock = await readClock(db, target);
  const snapshots = stated ?? [{ at: clock, missing: [] }];
  const first = snapshots[0]?.at ?? clock;
  const { marks, anotherTools } = await loadMarks(db, target.ledger, first.iso, scopeOf(load));
  const survey = hasRows ? await surveyTarget(db, load, first.sql) : NO_ROWS;
  const seen = [marks.at(-1)?.at, survey.latest]
    .filter((time): time is string => !!time && time >= first.iso)
    .sort()
    .at(-1);
  if (!stated && seen === clock.iso && target.period.type !== "date") {
    // A second load within one tick of coarse period columns waits for the next.
    const tick = `interval '${10 ** (6 - target.period.precision)} microseconds'`;
    await db.query(`SELECT pg_sleep_until($1::timestamptz + ${tick})`, [clock.iso]);
    return takeBearings(db, load, stated, hasRows);
  }
  return { clock, snapshots, marks, anotherTools, survey, seen };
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
  const [until] = (await readMoments(db, load.target, [text], "--until")) as [Moment];
  if (until.exact > clock.exact) blockers.push(timeInFuture("--until", until, load.target));
  if (until.iso > last.iso) return { bound: "time", iso: until.iso };
  blockers.push(untilOutOfOrder(last, until, load.target));
  return { bound: "next" };
}

/** What keeps yore from knowing where the interval ends, and the `--until` that it suggests instead. */
async function findObstacle(
  db: Connection,
  load: Load,
  bearings: Bearings,
): Promise<{ blocker: Blocker; until: Until } | undefined> {
  const { snapshots, marks, anotherTools, survey } = bearings;
  const ask = (reason: Parameters<typeof askForUntil>[0], until: Until): { blocker: Blocker; until: Until } => ({
    blocker: askForUntil(reason, until, load.target),
    until,
  });
  const mark = firstInTheWay(intervalsOf(snapshots, marks, undefined), marks, load.withDelete);
  if (mark) {
    const isLast = mark.at > String(snapshots.at(-1)?.at.iso);
    return ask(mark, isLast && load.withDelete ? { bound: "time", iso: mark.at } : { bound: "next" });
  }
  if (anotherTools) return ask("another tool", { bound: "next" });
  if (survey.latest === null || survey.latest <= String(snapshots[0]?.at.iso)) return undefined;
  const timed = await withIntervals(db, load, bearings, undefined);
  const boundary = await firstBoundaryInside(
    db,
    load,
    timed.map(({ at, stop }) => ({ start: at.sql, stop })),
  );
  return boundary ? ask({ at: boundary }, { bound: "next" }) : undefined;
}

async function withIntervals(
  db: Connection,
  { target }: Load,
  { snapshots, marks }: Bearings,
  until: Until | undefined,
): Promise<TimedSnapshot[]> {
  const intervals = intervalsOf(snapshots, marks, until);
  const ends = intervals.flatMap((interval) => interval.until ?? []);
  const stops = ends.length > 0 ? await readMoments(db, target, ends, "--until") : [];
  return snapshots.map((snapshot, index) => ({
    ...snapshot,
    interval: intervals[index] as StoredLoad,
    stop: stops[index]?.sql ?? forever(target),
    continues:
      intervals[index - 1]?.until === snapshot.at.iso &&
      !marks.some((mark) => mark.full && mark.at === snapshot.at.iso),
  }));
}
