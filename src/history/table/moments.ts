import { Refusal } from "../../refusal.ts";
import { arrayLiteral, isoTime } from "../../warehouse/sql.ts";
import { isValueError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { cutToTick, periodIso, periodLiteral } from "./periods.ts";
import type { Target } from "./target.ts";

/** A time, cut to what the period columns hold. */
export interface Moment {
  /** ISO 8601 in UTC, so that two can be compared as text. */
  readonly iso: string;
  /** A literal of the period type, which no session setting changes. */
  readonly sql: string;
  /** What that literal holds. */
  readonly text: string;
  /** Before it was cut. */
  readonly exact: string;
}

/** Whether a text that reads as a time leaves its year to a guess: the server takes 03/04/24 for a day in 2003. */
export function lacksYear(text: string): string {
  const year = `to_char((${text})::timestamp, 'YYYY')`;
  return `CASE WHEN (${text}) COLLATE "C" !~ '^\\d{4}-' THEN strpos((${text}) COLLATE "C", ${year}) = 0 END`;
}

/** Reads times as PostgreSQL does, in the history's zone. `what` names their origin in a refusal. */
export function readMoments(db: Connection, target: Target, texts: readonly string[], what: string): Promise<Moment[]> {
  // Another tool's versions may start between two steps.
  return parseMoments(db, { ...target, endStep: undefined }, texts, what);
}

async function parseMoments(db: Connection, target: Target, texts: readonly string[], what: string): Promise<Moment[]> {
  const badTime = (cause: string): Refusal =>
    new Refusal({
      code: "bad_time",
      cause: `${what} is not a time: ${cause}.`,
      fix: "Write it year first, as 2024-01, 2024-01-31 or 2024-01-31 08:00+01; or as 3 weeks ago; or as a run, #12.",
    });
  const times = `${arrayLiteral(texts)}::timestamptz[]`;
  const moments = await db
    .savepoint(() => momentsOf(db, target, times))
    .catch((error: unknown) => {
      throw isValueError(error) ? badTime(error.serverMessage) : error;
    });
  const odd = moments.findIndex(({ exact, sql }) => !/^\d{4}-/.test(exact) || sql.includes("BC"));
  if (odd >= 0) throw badTime(`${texts[odd]} is out of range`);
  const loose = texts.filter((text) => !/^\d{4}-|\b(now|today|yesterday|tomorrow)\b/i.test(text));
  if (loose.length === 0) return moments;
  const { rows } = await db.query(`SELECT t FROM unnest(${arrayLiteral(loose)}::text[]) t WHERE ${lacksYear("t")}`);
  if (rows[0]) throw badTime(`${rows[0][0]} has no year of four digits`);
  return moments;
}

/** Like `readMoments`, for times to be stored. A period column with no zone holds only the second of two repeated hours. */
export async function readLoadTimes(
  db: Connection,
  target: Target,
  texts: readonly string[],
  what: string,
): Promise<Moment[]> {
  const moments = await parseMoments(db, target, texts, what);
  const moved = target.period.type === "timestamp" ? moments.findIndex(({ iso, exact }) => iso > exact) : -1;
  if (moved < 0) return moments;
  throw new Refusal({
    code: "bad_time",
    cause: `${what}, ${texts[moved]}, is in an hour that ${target.timeZone} has twice. The period columns have no zone, so it would be stored as the later time.`,
    fix: "Leave that snapshot out, or give it a time before that hour.",
  });
}

export async function readClock(db: Connection, target: Target): Promise<Moment> {
  const [now] = await momentsOf(db, target, "ARRAY[clock_timestamp()]");
  return now as Moment;
}

async function momentsOf(db: Connection, target: Target, times: string): Promise<Moment[]> {
  const found = await db.records<Moment>(
    `SELECT ${periodIso("cut")} AS iso, cut::text AS text, ${isoTime("given")} AS exact
     FROM unnest(${times}) WITH ORDINALITY u(given, n), LATERAL (SELECT ${cutToTick(target, "given")} AS cut) c ORDER BY n`,
  );
  return found.map((moment) => ({ ...moment, sql: periodLiteral(target, moment.text) }));
}
