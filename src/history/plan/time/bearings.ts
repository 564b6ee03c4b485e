import type { Connection } from "../../../warehouse/warehouse.ts";
import { type LoadMark, loadMarks } from "../../ledger/load-marks.ts";
import { lastingScope } from "../compare/scope.ts";
import { NO_ROWS, type Survey, surveyTarget } from "../compare/survey.ts";
import type { Load } from "../resolve/load.ts";
import { type Moment, readClock } from "./moments.ts";
import type { Snapshot } from "./snapshots.ts";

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
