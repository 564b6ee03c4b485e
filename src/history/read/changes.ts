/** Every change in a period, each at its own time. */

import { Refusal } from "../../refusal.ts";
import { type StepSize, stepLabel, stepSizes, stepStart, stepsOver } from "../../text/calendar.ts";
import { allOf, displayIdent, embedded } from "../../warehouse/sql.ts";
import type { Access, Cell, Connection } from "../../warehouse/warehouse.ts";
import type { Counts } from "../ledger/entries.ts";
import type { Change, ChangeSet } from "../patch/change.ts";
import { matching, selectChanges } from "../patch/change-set.ts";
import { countsOf, textArray } from "../patch/staged-changes.ts";
import { keyIs, named, staged } from "../table/comparing.ts";
import { periodLiteral } from "../table/periods.ts";
import type { History } from "../table/target.ts";
import { comparing, type DayTally, type Diff, summarise } from "./diff.ts";
import { DiffChanges } from "./diff-changes.ts";
import { atTimes, type Comparison, perKeySql, type Sides } from "./diff-sql.ts";
import { plainColumn, readMoment, refuseBackwards } from "./read-history.ts";

/** Days in the history's zone: from `start`, and before `end`. */
interface Days {
  readonly start: string;
  readonly end: string;
}

/** The changes after `from` and up to `to`, which together make the diff of these two times. Times are as typed. */
export interface ChangesQuery {
  readonly from?: string;
  readonly to?: string;
  /** Only updates of this column. */
  readonly column?: string;
  /** A user's condition, which the old or the new version must meet, together with `equal`. */
  readonly where?: string;
  readonly equal?: readonly { readonly column: string; readonly value: Cell }[];
  /** Only changes that move a trend: a key comes into those rows or leaves them, or one of these columns changes. */
  readonly moving?: readonly string[];
  readonly within?: ChangeStep;
}

export interface ChangeStep extends Days {
  readonly label: string;
  readonly counts: Counts;
}

export interface Activity {
  readonly every: StepSize;
  readonly steps: readonly ChangeStep[];
  /** The keys that changed most, of those that changed more than once. */
  readonly busiest: readonly { readonly key: readonly Cell[]; readonly count: number }[];
}

/** Counts are of changes, not of keys, and `unchanged` is 0. */
export interface Changes extends Diff, Pick<Activity, "every" | "steps"> {
  /** Takes another pass over the period. */
  activity(access: Access): Promise<Activity>;
  oldest(access: Access, limit: number): Promise<Change[]>;
}

const MOST_STEPS = 64;
const FEW_STEPS = 14;
const MOST_KEYS = 100;

async function openPeriod(
  db: Connection,
  history: History,
  query: ChangesQuery,
): Promise<{ comparison: Comparison; from?: string; to: string; sides(days?: Days): Sides }> {
  const to = await readMoment(db, history, query.to ?? "now");
  const from = query.from === undefined ? undefined : await readMoment(db, history, query.from);
  if (from) refuseBackwards(history, from, to);
  const column = query.column === undefined ? undefined : plainColumn(history, query.column);
  if (column && history.keyColumns.includes(column)) {
    const cause = `${displayIdent(column.name)} is part of the key, so it never changes.`;
    throw new Refusal({ code: "bad_option", cause, fix: "To pick keys, use --where." });
  }
  const day = (text: string): string => periodLiteral(history, text);
  const sides = (days?: Days): Sides =>
    atTimes(history, (time) =>
      allOf([
        `${time} > ${from?.sql ?? day("-infinity")} AND ${time} <= ${to.sql}`,
        ...[query.within, days].map((one) => one && `${time} >= ${day(one.start)} AND ${time} < ${day(one.end)}`),
      ]),
    );
  const conditions = [
    ...(query.where?.trim() ? [embedded(query.where)] : []),
    ...(query.equal ?? []).map(({ column, value }) => keyIs([plainColumn(history, column)], named("t"), [value])),
  ];
  const comparison = await comparing(db, history, sides(), {
    column,
    rows: conditions.join(" AND "),
    moving: query.moving && history.valueColumns.filter(({ name }) => query.moving?.includes(name)),
  });
  return { comparison, sides, from: from?.exact, to: to.exact };
}

/** For an export, which needs no counts and so only one pass. */
export async function uncountedChanges(db: Connection, history: History, query: ChangesQuery): Promise<ChangeSet> {
  return new DiffChanges((await openPeriod(db, history, query)).comparison).asChangeSet();
}

export async function readChanges(db: Connection, history: History, query: ChangesQuery): Promise<Changes> {
  const { comparison, sides, from, to } = await openPeriod(db, history, query);
  const { tallies, home, ...summary } = await summarise(db, comparison);
  tallies.sort((a, b) => (a.at < b.at ? -1 : 1));
  const overTime = stepsOf(tallies);
  const key = staged("c", "k");
  const busiestSql = `SELECT ${textArray(history.keyColumns, key)} AS key, c.count FROM (
    ${perKeySql(comparison)} HAVING count(*) > 1 ORDER BY count(*) DESC, ${history.keyColumns.map((_, index) => index + 1)} LIMIT ${MOST_KEYS}) c`;
  return {
    ...summary,
    ...overTime,
    from: from ?? tallies[0]?.at ?? to,
    to,
    notices: [],
    activity: async (access) => ({ ...overTime, busiest: await home.read(access, (db) => db.records(busiestSql)) }),
    // The counts tell how few days need to be compared again.
    async oldest(access, limit) {
      let seen = 0;
      const last = tallies.find(({ count }) => {
        seen += count;
        return seen >= limit;
      });
      const days = last && isDay(last) ? { start: "-infinity", end: stepStart(last.day, "day", 1) } : undefined;
      const first = new DiffChanges({ ...comparison, ...sides(days) });
      return seen === 0 ? [] : selectChanges(first, access, `${matching(first.staged(), {})} LIMIT ${limit}`);
    },
  };
}

/** Not one before Christ. */
function isDay({ day }: DayTally): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(day);
}

/** From the first change to the last, in the shortest steps that fit a chart and are not nearly all empty. */
function stepsOf(tallies: readonly DayTally[]): Pick<Activity, "every" | "steps"> {
  const dated = tallies.filter(isDay);
  const [first, last] = [dated[0]?.day, dated.at(-1)?.day];
  if (!first || !last) return { every: "day", steps: [] };
  const fits = (size: StepSize): boolean => {
    const busy = new Set(dated.map(({ day }) => stepStart(day, size))).size;
    return stepsOver(first, last, size, MOST_STEPS + 1).length <= Math.min(MOST_STEPS, Math.max(FEW_STEPS, 4 * busy));
  };
  const every = stepSizes.find(fits) ?? "year";
  const steps = stepsOver(first, last, every, Number.POSITIVE_INFINITY).map((start) => {
    const end = stepStart(start, every, 1);
    const own = dated.filter(({ day }) => day >= start && day < end);
    return { start, end, label: stepLabel(start, every), counts: countsOf(own, 0) };
  });
  return { every, steps };
}
