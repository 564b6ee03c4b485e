/** What keeps yore from knowing where a load's interval ends. */

import { allOf, anyOf } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import { isOpen, periodIso, startOf, storedEndOf } from "../../layout/period-sql.ts";
import { targetInScope } from "../compare/scope.ts";
import type { Blocker } from "../plan.ts";
import type { Load } from "../resolve/load.ts";
import type { Bearings } from "./bearings.ts";
import { firstInTheWay, intervalsOf, type Until, withIntervals } from "./intervals.ts";
import { askForUntil, laterThanNow, type Reason } from "./time-blockers.ts";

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
