import { formatTime } from "../../text/time.ts";
import { allOf, anyOf, displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { type LoadMark, loadMarks, type StoredLoad } from "../ledger/sightings.ts";
import type { Blocker } from "../patch/summary.ts";
import { type Moment, readClock, readLoadTimes, readMoments } from "../table/moments.ts";
import { forever, isOpen, periodIso, startOf, storedEndOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Load } from "./load.ts";
import { lastingScope, targetInScope } from "./scope.ts";
import { type Snapshot, statedSnapshots } from "./snapshots.ts";
import { NO_ROWS, type Survey, surveyTarget } from "./survey.ts";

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

/** What the clock, the ledger and the target's rows say of a load's time. */
export interface Bearings {
  readonly clock: Moment;
  readonly snapshots: readonly Snapshot[];
  readonly marks: readonly LoadMark[];
  readonly anotherTools: boolean;
  readonly survey: Survey;
  /** The latest time that the ledger or the rows have seen, from the first snapshot's on. */
  readonly seen: string | undefined;
}

export async function takeBearings(
  db: Connection,
  load: Load,
  stated: Snapshot[] | undefined,
  hasRows: boolean,
): Promise<Bearings> {
  const { target } = load;
  const clock = await readClock(db, target);
  const snapshots = stated ?? [{ at: clock, missing: [] }];
  const first = snapshots[0]?.at ?? clock;
  const scope = stated && target.ledger.lastLoad ? await lastingScope(db, load) : null;
  const { marks, anotherTools } = await loadMarks(db, target.ledger, first.iso, scope);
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

/** `--until`, with a time as ISO text. */
export type Until = { readonly bound: "time"; readonly iso: string } | { readonly bound: "open" | "next" };

/** A snapshot and the interval that it is the state over. */
export interface TimedSnapshot extends Snapshot {
  readonly interval: StoredLoad;
  /** The interval's end as SQL; infinity when it is open. */
  readonly stop: string;
  /** It starts where the one before it ends, with no full load at that time. */
  readonly continues: boolean;
}

/** Each snapshot holds until the next one, or the next full load if that is sooner. `until` bounds the last. */
export function intervalsOf(
  snapshots: readonly Snapshot[],
  marks: readonly LoadMark[],
  until: Until | undefined,
): StoredLoad[] {
  return snapshots.map(({ at: { iso: at } }, index) => {
    const fullLoad = marks.find((mark) => mark.full && mark.at > at)?.at ?? null;
    const following = snapshots[index + 1]?.at.iso;
    if (following)
      return { at, until: fullLoad !== null && fullLoad < following ? fullLoad : following, bound: "load" };
    if (until?.bound === "time") return { at, until: until.iso, bound: "time" };
    return { at, until: until?.bound === "open" ? null : fullLoad, bound: until?.bound ?? "load" };
  });
}

/**
 * The first load of another kind that these intervals would overwrite. Without deletes, a snapshot's rows hold past
 * the next snapshot, so a load at that very time is in the way too, unless it came in a replay that this one repeats.
 */
export function firstInTheWay(
  intervals: readonly StoredLoad[],
  marks: readonly LoadMark[],
  withDelete: boolean,
): LoadMark | undefined {
  const loaded = new Set(marks.map(({ run, at }) => `${run} ${at}`));
  const isOutlasted = (mark: LoadMark, previous: StoredLoad | undefined): boolean =>
    !withDelete && previous !== undefined && !loaded.has(`${mark.run} ${previous.at}`);
  const isCovered = (mark: LoadMark): boolean =>
    intervals.some(
      (interval, index) =>
        liesInside(mark, interval) || (mark.at === interval.at && isOutlasted(mark, intervals[index - 1])),
    );
  return marks.find((mark) => !mark.full && isCovered(mark));
}

export function liesInside(mark: LoadMark, { at, until }: StoredLoad): boolean {
  return mark.at > at && (until === null || mark.at < until);
}

export async function withIntervals(
  db: Connection,
  target: Target,
  snapshots: readonly Snapshot[],
  marks: readonly LoadMark[],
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

/** What keeps yore from knowing where a load's interval ends. */

export interface Obstacle {
  readonly blocker: Blocker;
  /** What it suggests, and what the plan is worked out with meanwhile. */
  readonly until: Until;
}

const NEXT: Until = { bound: "next" };

/** A time is suggested only where it overwrites no change that the ledger cannot account for. */
export async function findObstacle(db: Connection, load: Load, bearings: Bearings): Promise<Obstacle | undefined> {
  const { clock, snapshots, marks, anotherTools } = bearings;
  const ask = (reason: Reason, until: Until): Obstacle => ({ blocker: askForUntil(reason, until, load.target), until });
  if (anotherTools) return ask("another tool", NEXT);
  const mark = firstInTheWay(intervalsOf(snapshots, marks, undefined), marks, load.withDelete);
  if (mark && !(load.withDelete && mark.at > String(snapshots.at(-1)?.at.iso))) return ask(mark, NEXT);
  const upToMark: Until | undefined = mark && { bound: "time", iso: mark.at };
  const boundary = await unexplainedBoundary(db, load, bearings, upToMark);
  if (boundary && boundary > clock.iso) return { blocker: laterThanNow(boundary, load.target), until: NEXT };
  if (boundary) return ask({ at: boundary }, NEXT);
  return mark && upToMark && ask(mark, upToMark);
}

/** The first period boundary that lies strictly inside one of the intervals. */
async function unexplainedBoundary(
  db: Connection,
  load: Load,
  { snapshots, marks, survey }: Bearings,
  until: Until | undefined,
): Promise<string | null> {
  if (survey.latest === null || survey.latest <= String(snapshots[0]?.at.iso)) return null;
  const { target } = load;
  const intervals = await withIntervals(db, target, snapshots, marks, until);
  const starts = `ARRAY[${intervals.map(({ at }) => at.sql).join(", ")}]`;
  const stops = `ARRAY[${intervals.map(({ stop }) => stop).join(", ")}]`;
  const inside = (time: string): string =>
    allOf([
      `${time} > ${intervals[0]?.at.sql} AND ${time} < ${intervals.at(-1)?.stop}`,
      intervals.length > 1 &&
        `${time} > (${starts})[width_bucket(${time}, ${starts})] AND ${time} < (${stops})[width_bucket(${time}, ${starts})]`,
    ]);
  const [start, end] = [startOf(target, "t"), storedEndOf(target, "t")];
  const endInside = `${inside(end)} AND NOT ${isOpen(target, "t")}`;
  const { rows } = await db.query(
    `SELECT ${periodIso(`min(CASE WHEN ${inside(start)} THEN ${start} ELSE ${end} END)`)}
     FROM ${targetInScope(load)} t WHERE ${anyOf([inside(start), endInside])}`,
  );
  return rows[0]?.[0] ?? null;
}

function when(iso: string, target: Target): string {
  return `${formatTime(iso, target.timeZone)} ${target.timeZone}`;
}

export function timeInFuture(what: string, time: Moment, target: Target): Blocker {
  return {
    code: "time_in_future",
    cause: `${what}, ${when(time.exact, target)}, is in the future.`,
    fix: `Give a time that has passed. One without an offset is read in ${target.timeZone}.`,
  };
}

export function untilOutOfOrder(at: Moment, until: Moment, target: Target): Blocker {
  return {
    code: "time_out_of_order",
    cause: `--until ${when(until.iso, target)} is not after the load's time, ${when(at.iso, target)}.`,
    fix: "Give a later time, open or next.",
  };
}

export function laterThanNow(latest: string, target: Target): Blocker {
  return {
    code: "target_in_future",
    cause: `${displayName(target.name)} holds times up to ${when(latest, target)}, which is later than now.`,
    fix: "Set time_zone if its times are in another zone, or end_of_time if that date marks open versions. Otherwise wait, or mend those rows.",
  };
}

export function unreadableLedger(target: Target): Blocker {
  return {
    code: "ledger_unreadable",
    cause: `This role cannot read ${displayName(target.ledger.runs)}, which tells what was loaded after that time.`,
    fix: "Plan a load for now, or have the owner run what `yore ddl --grant ROLE` prints.",
  };
}

/** A load of another kind, a change in the rows with no load to it, or a time before yore's first run. */
export type Reason = { readonly at: string; readonly run?: number } | "another tool";

export function askForUntil(reason: Reason, until: Until, target: Target): Blocker {
  const value = until.bound === "time" ? until.iso.replace(/\.0+Z$/, "Z") : until.bound;
  const meaning = until.bound === "time" ? "to stop there" : "to stop at each key's own next change";
  return {
    code: "until_needed",
    cause: `${obstacle(reason, target)}, so yore cannot tell how long the source held.`,
    fix: `Add --until ${value} ${meaning}. A later time, or open, overwrites all that lies between.`,
    suggestion: { until: value },
  };
}

function obstacle(reason: Reason, target: Target): string {
  if (reason === "another tool") return "Another tool kept this history at that time";
  if (reason.run === undefined)
    return `The history changes at ${when(reason.at, target)}, where the ledger has no load`;
  return `Run ${reason.run} loaded only some keys, or made no deletes, at ${when(reason.at, target)}`;
}
