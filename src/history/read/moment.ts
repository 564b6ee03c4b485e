import { Refusal } from "../../refusal.ts";
import { allOf, anyOf, isoTime } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { isLive } from "../layout/flag-sql.ts";
import type { Target } from "../layout/history.ts";
import { isOpen, periodLiteral, startOf, storedEndOf } from "../layout/period-sql.ts";

/** A time at which a history is read. */
export interface Moment {
  readonly iso: string;
  /** A constant of the period columns' type. */
  readonly sql: string;
}

/** Reads a time as typed, once, so that `now` is the same on every page. The history's settings must be in force. */
export async function readMoment(db: Connection, target: Target, text: string): Promise<Moment> {
  try {
    const { rows } = await db.query(
      `SELECT ${isoTime("$1::timestamptz")}, $1::timestamptz::${target.period.type}::text`,
      [text],
    );
    const [iso, bound = null] = rows[0] ?? [];
    return { iso: String(iso), sql: periodLiteral(target, bound) };
  } catch (error) {
    if (!(error instanceof SqlError && error.sqlState.startsWith("22"))) throw error;
    throw new Refusal({
      code: "bad_time",
      cause: `${JSON.stringify(text)} is not a time.`,
      fix: `Write it year first, as 2024-03-01 or "2024-03-01 14:30". Without a zone, it is read in ${target.timeZone}.`,
    });
  }
}

/** An open version also holds beyond the far day that stands for its end. */
export function liveAt(target: Target, row: string, moment: Moment): string {
  return allOf([
    `${startOf(target, row)} <= ${moment.sql}`,
    anyOf([isOpen(target, row), `${storedEndOf(target, row)} > ${moment.sql}`]),
    isLive(target, row),
  ]);
}
