import { Refusal } from "../../refusal.ts";
import { type StepSize, stepLabel, stepStart, stepsOver } from "../../text/calendar.ts";
import { formatCount } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import {
  displayIdent,
  displayName,
  embedded,
  ident,
  isoTime,
  literal,
  outputText,
  qualified,
} from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { comparable } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { endOf, startOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import { plainColumn, preferHashing, readMoment, refuseBackwards } from "./read-history.ts";

/** Times are text as typed. */
export interface TrendQuery {
  readonly by?: string;
  readonly sum?: string;
  /** Unless given, a month; a day where months would make fewer than three points. */
  readonly every?: StepSize;
  readonly from?: string;
  readonly to?: string;
  /** A user's condition on the versions. */
  readonly where?: string;
}

export interface Series {
  /** Of the column `by`; null without one. */
  readonly value: Cell;
  /** Exact decimals, one for each of the trend's times. */
  readonly points: readonly string[];
}

/** Live keys, or a sum over them, at the start of each step. */
export interface Trend extends Pick<TrendQuery, "by" | "sum" | "where"> {
  readonly target: string;
  readonly timeZone: string;
  readonly every: StepSize;
  readonly byIsNumeric: boolean;
  /** ISO 8601 in UTC. */
  readonly times: readonly string[];
  readonly labels: readonly string[];
  /** The one that ends highest comes first. */
  readonly series: readonly Series[];
  /** All series together. */
  readonly total: readonly string[];
}

const MAX_STEPS = 20_000;
const MAX_POINTS = 2_000_000;
const SAMPLE = 200_000;
/** Other tools start a key's first version on a day such as 1900-01-01 or 1970-01-01, to say "always". */
const EARLIEST_REAL_START = "1970-01-03";

export async function readTrend(db: Connection, target: Target, query: TrendQuery): Promise<Trend> {
  const [by, sum] = [query.by, query.sum].map((name) => (name === undefined ? name : plainColumn(target, name)));
  if (sum && sum.category !== "N") {
    const cause = `${displayIdent(sum.name)} is ${sum.type}, which cannot be summed.`;
    throw new Refusal({
      code: "bad_option",
      cause,
      fix: "Sum a column of numbers, or leave the sum out to count keys.",
    });
  }
  const { every, days } = await stepsOf(db, target, query);
  const mostSeries = Math.floor(MAX_POINTS / days.length);
  const spans = (from: string): string => spansSql(target, from, days, by, sum, query.where);
  const table = qualified(target.name);
  await preferHashing(db);
  // The first rows give a column such as the key away, long before all would be grouped.
  const sample = spans(`(SELECT * FROM ${table} LIMIT ${Math.min(2 * mostSeries, SAMPLE)})`);
  const isHopeless =
    by &&
    (await db.count(`SELECT count(DISTINCT value) FROM (${sample} OFFSET 0) s WHERE enters < leaves`)) > mostSeries;
  const { rows } = isHopeless ? { rows: [] } : await db.query(`${levelsSql(spans(table))} LIMIT ${mostSeries + 2}`);
  if (isHopeless || rows.length > mostSeries + 1) {
    const cause = `${query.by} has over ${formatCount(mostSeries)} values, which make over ${formatCount(MAX_POINTS)} points.`;
    throw new Refusal({ code: "trend_too_large", cause, fix: "Choose a column with fewer values, or longer steps." });
  }
  if (rows.some(([, levels]) => /NaN|Infinity/.test(levels ?? ""))) {
    const name = displayIdent(sum?.name ?? "");
    throw new Refusal({
      code: "bad_option",
      cause: `${name} holds NaN or an infinity, so it has no sum.`,
      fix: `Leave those versions out with --where "abs(${name}) < 'Infinity'".`,
    });
  }
  const [total, ...series] = rows.map(([value = null, levels]) => ({ value, points: pointsOf(levels, days.length) }));
  const points = total?.points ?? pointsOf(null, days.length);
  const times = await db.query(`SELECT ${isoTime("day::timestamptz")} FROM unnest(${dayArray(days)}) day`);
  return {
    target: displayName(target.name),
    timeZone: target.timeZone,
    every,
    by: by?.name,
    byIsNumeric: by?.category === "N",
    sum: sum?.name,
    where: query.where,
    times: times.rows.flat() as string[],
    labels: days.map((day) => stepLabel(day, every)),
    series: by ? series.sort((a, b) => Number(b.points.at(-1)) - Number(a.points.at(-1))) : [{ value: null, points }],
    total: points,
  };
}

async function stepsOf(
  db: Connection,
  target: Target,
  query: TrendQuery,
): Promise<{ every: StepSize; days: string[] }> {
  const to = await readMoment(db, target, query.to ?? "now");
  const from = query.from === undefined ? undefined : await readMoment(db, target, query.from);
  if (from) refuseBackwards(target, from, to);
  const start = startOf(target, "t");
  const since = from
    ? literal(from.exact)
    : `least((SELECT min(${start}) FROM ${qualified(target.name)} t WHERE ${start} >= '${EARLIEST_REAL_START}'), $1::timestamptz)`;
  const { first, last, atMidnight } = await db.one<{ first: string; last: string; atMidnight: boolean }>(
    `SELECT since::date AS first, $1::timestamptz::date AS last, since = since::date AS "atMidnight"
     FROM (SELECT ${since}::timestamptz AS since OFFSET 0) s`,
    [to.exact],
  );
  function daysOf(size: StepSize): string[] {
    const days = stepsOver(first, last, size, MAX_STEPS + 1);
    // A point before the first load would only show that nothing was known yet.
    const startsEmpty = !from && days.length > 1 && !(atMidnight && stepStart(first, size) === first);
    return startsEmpty && days.length <= MAX_STEPS ? days.slice(1) : days;
  }
  const every = query.every ?? (daysOf("month").length < 3 ? "day" : "month");
  const days = daysOf(every);
  if (days.length <= MAX_STEPS) return { every, days };
  const cause = `From ${first} to ${last} there are over ${formatCount(MAX_STEPS)} ${every}s.`;
  throw new Refusal({ code: "trend_too_large", cause, fix: "Choose longer steps, or a shorter period." });
}

function dayArray(days: readonly string[]): string {
  return `'{${days.join()}}'::date[]`;
}

/** How much of each `value` is there from the step `enters` until the step `leaves`. `from` has the target's columns. */
function spansSql(
  target: Target,
  from: string,
  days: readonly string[],
  by?: Column,
  sum?: Column,
  where?: string,
): string {
  const { type } = target.period;
  const row = ident(target.name.name);
  // width_bucket counts the steps up to a time, and wanted are those before it.
  const justAfter = `ARRAY(SELECT day::${type} + ${type === "date" ? "1" : "interval '1 microsecond'"} FROM unnest(${dayArray(days)}) day)`;
  const stepOf = (time: string): string => `width_bucket(${time}, ${justAfter})`;
  // Floats would not cancel exactly when a version leaves.
  const isExact = /^(smallint|integer|bigint|numeric)$/.test(sum?.baseType ?? "");
  const amount = sum ? `sum(${row}.${ident(sum.name)}${isExact ? "" : "::numeric"})` : "count(*)";
  const versions = `(SELECT * FROM ${from} ${row} WHERE ${isLive(target, row)}) ${row}`;
  return `SELECT ${by ? comparable(by, `${row}.${ident(by.name)}`) : "NULL::int"} AS value,
        ${stepOf(startOf(target, row))} AS enters, ${stepOf(endOf(target, row))} AS leaves, ${amount} AS amount
      FROM ${versions} ${where ? `WHERE\n${embedded(where)}` : ""} GROUP BY 1, 2, 3`;
}

/**
 * One pass over the versions, whatever the number of steps: each enters at one step and leaves at another, and a
 * running total of these moves gives the levels. The first row is all values together.
 */
function levelsSql(spans: string): string {
  return `
    WITH spans AS MATERIALIZED (${spans}), moves AS (
      SELECT grouping(value) AS total, value, m.step, coalesce(sum(m.amount), 0) AS amount
      FROM spans s, LATERAL (VALUES (enters, s.amount), (leaves, -s.amount)) m (step, amount)
      WHERE enters < leaves GROUP BY m.step, ROLLUP (value)
    )
    SELECT ${outputText("value")}, json_object_agg(step, level::text)
    FROM (SELECT *, sum(amount) OVER (PARTITION BY total, value ORDER BY step) AS level FROM moves) l
    GROUP BY total, value ORDER BY total DESC, value`;
}

/** `levels` has only the steps at which the level moved. */
function pointsOf(levels: Cell | undefined, count: number): string[] {
  const moved: Record<number, string> = JSON.parse(levels ?? "{}");
  let level = "0";
  return Array.from({ length: count }, (_, step) => {
    level = moved[step] ?? level;
    return level;
  });
}
