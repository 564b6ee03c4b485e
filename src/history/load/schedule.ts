/** When a load happens, and what that means beside the loads before it. */

import { counted } from "../../text/count.ts";
import { formatTime } from "../../text/time.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { displayName, literal } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { StoredLoad } from "../ledger/entries.ts";
import { unreadableLedger } from "../ledger/find-ledger.ts";
import type { Sighting } from "../ledger/sightings.ts";
import { typedTime } from "../ledger/typed-time.ts";
import type { Stage } from "../patch/stage.ts";
import type { Blocker } from "../patch/summary.ts";
import type { Moment } from "../table/moments.ts";
import { readClock, readLoadTimes } from "../table/moments.ts";
import { endOf, forever, isDaily, periodOfIso, startOf, tickOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Horizon } from "./horizon.ts";
import { lookAhead, otherToolsNext } from "./horizon.ts";
import { datingColumn, type Load, lackedColumns } from "./load.ts";
import { targetInScope } from "./scope.ts";
import type { Snapshot } from "./snapshots.ts";
import type { Survey } from "./survey.ts";
import { NO_ROWS, surveyTarget } from "./survey.ts";

const MANY_AHEAD = 10;

/** `--until` with a time, or open. Without one, a load overwrites nothing. */
type Overwrite = { readonly bound: "time"; readonly iso: string } | { readonly bound: "open" };

export interface TimedSnapshot extends Snapshot {
  readonly interval: StoredLoad;
  /** Snapshots with no sighting between them share a span. */
  readonly span: number;
  /** What it does not speak for. */
  readonly unread: Pick<StoredLoad, "lacks" | "spared">;
}

export interface Schedule {
  /** Oldest first. A replay of no rows has none. */
  readonly snapshots: readonly TimedSnapshot[];
  readonly clock: Moment;
  /** The time came from the clock, not from an option. */
  readonly isNow: boolean;
  readonly replay: boolean;
  /** One snapshot, with no end, and nothing known of a later time: versions only close and open. */
  readonly plain: boolean;
  /** Neither the ledger nor the rows know of a time from the first snapshot's on. */
  readonly afterAll: boolean;
  readonly backfill: boolean;
  readonly horizon: Horizon;
  /** The first load after the last snapshot, where no `--until` says how far that may reach. */
  readonly unanswered: Sighting | undefined;
  /** The snapshots' times at which another tool has loaded too. */
  readonly sharedTimes: readonly string[];
  readonly survey: Survey;
  readonly blockers: readonly Blocker[];
  readonly notices: readonly string[];
}

/** Of a load that is no replay. */
export function onlySnapshot({ snapshots }: Schedule): TimedSnapshot {
  return snapshots[0] as TimedSnapshot;
}

/** The end of a snapshot's interval as SQL; infinity when it is open. */
export function stopOf(target: Target, { interval }: TimedSnapshot): string {
  return interval.until === null ? forever(target) : periodOfIso(target, literal(interval.until));
}

/** `stated` are the snapshots that the options name. Without any, it is a load at the present time. */
export async function scheduleLoad(
  stage: Stage,
  load: Load,
  hasRows: boolean,
  stated?: readonly Snapshot[],
): Promise<Schedule> {
  const { db } = stage;
  const { target, options } = load;
  const clock = await readClock(db, target);
  const snapshots = stated ?? [{ at: clock, missing: [] }];
  const [first, last] = [snapshots[0]?.at ?? clock, snapshots.at(-1)?.at ?? clock];
  const survey = hasRows ? await surveyTarget(db, load, first.sql, clock) : NO_ROWS;
  const { rememberedUntil, ...known } = await lookAhead(stage, load, first, {
    stated: stated !== undefined,
    // Where the survey has seen all keys, it knows whether any boundary lies ahead.
    boundaries: hasRows && (options.where !== undefined || (survey.latest ?? "") >= first.iso),
  });
  const ahead = inTimeOrder([...known.sightings, ...(await otherToolsNext(db, target, known.otherTools, snapshots))]);
  const latest = [ahead.at(-1)?.at, survey.latest, rememberedUntil]
    .filter((time): time is string => !!time && time >= first.iso)
    .sort()
    .at(-1);
  if (!stated && latest === clock.iso && !isDaily(target)) {
    // A second load within one tick of coarse period columns waits for the next.
    await db.query(`SELECT pg_sleep_until($1::timestamptz + ${tickOf(target)})`, [clock.iso]);
    return scheduleLoad(stage, load, hasRows);
  }

  const blockers: Blocker[] = [];
  const notices: string[] = [];
  let overwrite = await statedOverwrite(db, load, last, clock, blockers);
  if (last.exact > clock.exact) blockers.push(timeInFuture("The load's time", last, target));
  if (stated && target.ledger.runsExist && !target.ledger.readable) blockers.push(unreadableLedger(target));
  if (!stated && latest !== undefined) {
    if (latest <= clock.iso)
      notices.push("The periods are dates, and today has been loaded before: this load restates today.");
    overwrite ??= { bound: "open" };
  }
  const stops = overwrite
    ? stopsOfOverwrite(known.sightings, last, overwrite)
    : ahead.filter(({ saw }) => saw !== "none");
  const read = snapshots.map((each) => withLossesAsNull(load, each, latest));
  const timed = withIntervals(await withUnread(db, load, read), stops, overwrite);
  const reachesNow = (timed.at(-1)?.interval.until ?? "~") > clock.iso;
  if (reachesNow && latest !== undefined && latest > clock.iso)
    blockers.push(laterThanNow(`a load of ${when(latest, target)},`, target));
  // A stray row stops only its key. In a table that is new to yore, many mean that its times are misread.
  const misread = survey.future >= MANY_AHEAD || (survey.future > 0 && survey.openEnd === undefined);
  if (reachesNow && misread && !target.ledger.lastLoad)
    blockers.push(laterThanNow(`${counted(survey.future, "row")} with a time`, target));
  if (stated) notices.push(...effectsOnLoads(timed, known.sightings));
  const loaded = new Set(snapshots.map(({ file }) => file));
  for (const { name } of load.source.dated?.files ?? []) {
    if (!loaded.has(name)) notices.push(`${name} has no rows, so it is skipped.`);
  }

  const replay = Boolean(options.atColumn !== undefined || options.atFilename);
  const bounded = stops.some(({ at }) => at > last.iso);
  const times = new Set(snapshots.map(({ at }) => at.iso));
  return {
    snapshots: timed,
    clock,
    isNow: !stated,
    replay,
    plain: !replay && !bounded && (survey.latest ?? "") < last.iso && (rememberedUntil ?? "") <= last.iso,
    afterAll: latest === undefined,
    backfill: stated !== undefined && (latest !== undefined || bounded),
    horizon: overwrite ? { sightings: stops, ownBoundaries: false } : { ...known, ownBoundaries: true },
    unanswered: overwrite || options.until ? undefined : ahead.find(({ at }) => at > last.iso),
    sharedTimes: ahead.filter(({ at, saw }) => saw === "started" && times.has(at)).map(({ at }) => at),
    survey,
    blockers,
    notices,
  };
}

/** A file later than all that is known moves the present on, so with `null`, the target's columns that it lacks are NULL. */
function withLossesAsNull({ definition, valueColumns }: Load, snapshot: Snapshot, latest: string = ""): Snapshot {
  if (definition.onMissingColumn !== "null" || snapshot.at.iso <= latest) return snapshot;
  const isNew = (name: string): boolean => valueColumns.some((column) => column.isNew && column.source?.name === name);
  return { ...snapshot, missing: snapshot.missing.filter(isNew) };
}

type ReadSnapshot = Omit<TimedSnapshot, "interval" | "span">;

async function withUnread(db: Connection, load: Load, snapshots: readonly Snapshot[]): Promise<ReadSnapshot[]> {
  const { spared } = load.source;
  const sql = `SELECT ${datingColumn(load) ?? "NULL::int"}, count(*) FROM ${spared} s GROUP BY 1`;
  const counts = new Map(spared ? (await db.query(sql)).rows.map(([picks, keys]) => [picks, Number(keys)]) : []);
  return snapshots.map((snapshot) => ({
    ...snapshot,
    unread: {
      lacks: namesOf(lackedColumns(load, snapshot.missing)),
      spared: counts.get(snapshot.picks ?? null) ?? counts.get(null),
    },
  }));
}

async function statedOverwrite(
  db: Connection,
  { target, options }: Load,
  last: Moment,
  clock: Moment,
  blockers: Blocker[],
): Promise<Overwrite | undefined> {
  const text = options.until;
  if (text === undefined || text === "next") return undefined;
  if (text === "open") return { bound: text };
  const [until] = (await readLoadTimes(db, target, [await typedTime(db, target, text)], "--until")) as [Moment];
  if (until.exact > clock.exact) blockers.push(timeInFuture("--until", until, target));
  if (until.iso > last.iso) return { bound: "time", iso: until.iso };
  blockers.push(untilOutOfOrder(last, until, target));
  return undefined;
}

/** A replay's earlier snapshots still stop at each full load between them. */
function stopsOfOverwrite(sightings: readonly Sighting[], last: Moment, overwrite: Overwrite): Sighting[] {
  const between = sightings.filter(({ at, saw }) => saw === "all" && at <= last.iso);
  return overwrite.bound === "time" ? [...between, { at: overwrite.iso, run: 0, saw: "all", leftOut: 0 }] : between;
}

function inTimeOrder(sightings: Sighting[]): Sighting[] {
  return sightings.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at));
}

/** Finds the first of some sightings after each of a rising series of times, in one pass for all. */
function sweep(sightings: readonly Sighting[]): (time: string) => string | undefined {
  let next = 0;
  return (time) => {
    while ((sightings[next]?.at ?? "~") <= time) next += 1;
    return sightings[next]?.at;
  };
}

/** Each snapshot holds until the next one, or the next load that saw all keys if that is sooner. */
function withIntervals(
  snapshots: readonly ReadSnapshot[],
  stops: readonly Sighting[],
  overwrite: Overwrite | undefined,
): TimedSnapshot[] {
  const [nextOfAny, nextOfAll] = [sweep(stops), sweep(stops.filter(({ saw }) => saw !== "live"))];
  let spans = 0;
  return snapshots.map((snapshot, index) => {
    const [at, following] = [snapshot.at.iso, snapshots[index + 1]?.at.iso];
    const [until = null] = [following, nextOfAll(at)].filter((time) => time !== undefined).sort();
    const bound = !overwrite ? "next" : following ? "load" : overwrite.bound;
    const span = spans;
    if (following && (nextOfAny(at) ?? "~") <= following) spans += 1;
    return { ...snapshot, span, interval: { at, until, bound } };
  });
}

/** What a load in the past means for the loads that the ledger has. */
function effectsOnLoads(snapshots: readonly TimedSnapshot[], sightings: readonly Sighting[]): string[] {
  const intervals = snapshots.map(({ interval }) => interval);
  const [starts, ends] = [new Set(intervals.map(({ at }) => at)), new Set(intervals.map(({ until }) => until))];
  const runsOf = (found: readonly Sighting[]): string => {
    const runs = [...new Set(found.map(({ run }) => run))];
    if (runs.length > 6) return `${counted(runs.length, "run")} from run ${runs[0]} on`;
    return runs.length === 0 ? "" : `${runs.length === 1 ? "run" : "runs"} ${runs.join(", ")}`;
  };
  let index = 0;
  const overwritten = runsOf(
    sightings.filter(({ at }) => {
      while ((intervals[index + 1]?.at ?? "~") <= at) index += 1;
      const around = intervals[index];
      return around && around.bound !== "next" && around.at < at && at < (around.until ?? "~");
    }),
  );
  const partial = runsOf(sightings.filter(({ at, leftOut }) => leftOut > 0 && ends.has(at) && !starts.has(at)));
  return [
    sightings.some(({ at }) => starts.has(at)) && "An earlier load has the same time: this one restates it.",
    overwritten && `This overwrites what ${overwritten} loaded within its interval.`,
    partial &&
      `Some keys were left out of ${partial}, where this interval ends. From then on, they have the values that they have now.`,
  ].filter((notice): notice is string => Boolean(notice));
}

/** A backfill would change the present of some keys, although a later load stands: it did not see them. */
export async function askHowFar(db: Connection, load: Load, schedule: Schedule, keys: number): Promise<Blocker[]> {
  const { unanswered: later, replay } = schedule;
  if (!later || keys === 0) return [];
  const { target } = load;
  const between = (time: string): string =>
    `${time} > ${onlySnapshot(schedule).at.sql} AND ${time} < ${periodOfIso(target, literal(later.at))}`;
  const inTheWay = `SELECT FROM ${targetInScope(load)} t WHERE ${between(startOf(target, "t"))} OR ${between(endOf(target, "t"))} LIMIT 1`;
  // A time overwrites, so it is named only where there is nothing to overwrite.
  const harmless = !replay && (await db.query(inTheWay)).rowCount === 0;
  const stopping = `With --until ${later.at.replace(/\.0+Z$/, "Z")}, the present stays, and every key goes back then to the values that it has now.`;
  const loader = later.run > 0 ? `Run ${later.run}` : "Another tool";
  return [
    {
      code: "until_needed",
      cause: `This would change the present of ${counted(keys, "key")}. ${loader} loaded later, at ${when(later.at, target)}, but no later load is known to have seen ${keys === 1 ? "that key" : "them"}.`,
      fix: `With --until next, the present changes as shown. ${harmless ? stopping : "To keep it as it is, leave those keys out."}`,
      suggestion: { until: "next" },
    },
  ];
}

function when(iso: string, target: Target): string {
  return `${formatTime(iso, target.timeZone)} ${target.timeZone}`;
}

function timeInFuture(what: string, time: Moment, target: Target): Blocker {
  return {
    code: "time_in_future",
    cause: `${what}, ${when(time.exact, target)}, is in the future.`,
    fix: `Give a time that has passed. One without an offset is read in ${target.timeZone}.`,
  };
}

function untilOutOfOrder(at: Moment, until: Moment, target: Target): Blocker {
  return {
    code: "time_out_of_order",
    cause: `--until ${when(until.iso, target)} is not after the load's time, ${when(at.iso, target)}.`,
    fix: "Give a later time, open or next.",
  };
}

function laterThanNow(what: string, target: Target): Blocker {
  return {
    code: "target_in_future",
    cause: `${displayName(target.name)} holds ${what} later than now.`,
    fix: "Set time_zone if its times are in another zone, or end_of_time if that date marks open versions. Otherwise wait, or mend those rows.",
  };
}
