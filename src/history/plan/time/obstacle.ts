/** What keeps yore from knowing where a load's interval ends. */
import type { Connection } from "../../../warehouse/warehouse.ts";
import { firstBoundaryInside } from "../compare/survey.ts";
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

async function unexplainedBoundary(
  db: Connection,
  load: Load,
  { snapshots, marks, survey }: Bearings,
  until: Until | undefined,
): Promise<string | null> {
  if (survey.latest === null || survey.latest <= String(snapshots[0]?.at.iso)) return null;
  const timed = await withIntervals(db, load.target, snapshots, marks, until);
  return firstBoundaryInside(
    db,
    load,
    timed.map(({ at, stop }) => ({ start: at.sql, stop })),
  );
}
