import { allOf, anyOf } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { typedTime } from "../ledger/typed-time.ts";
import { isLive } from "../table/flags.ts";
import { type Moment, readMoments } from "../table/moments.ts";
import { isOpen, startOf, storedEndOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";

/** Reads a time as typed, once, so that `now` is the same on every page. The history's settings must be in force. */
export async function readMoment(db: Connection, target: Target, text: string): Promise<Moment> {
  const [moment] = await readMoments(db, target, [await typedTime(db, target, text)], JSON.stringify(text));
  return moment as Moment;
}

/** An open version also holds beyond the far day that stands for its end. */
export function liveAt(target: Target, row: string, moment: Moment): string {
  return allOf([
    `${startOf(target, row)} <= ${moment.sql}`,
    anyOf([isOpen(target, row), `${storedEndOf(target, row)} > ${moment.sql}`]),
    isLive(target, row),
  ]);
}
