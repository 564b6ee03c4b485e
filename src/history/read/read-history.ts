import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { qualified } from "../../warehouse/sql.ts";
import type { Access, Connection, Lane } from "../../warehouse/warehouse.ts";
import { openHistory } from "../ledger/open-target.ts";
import { isLive, reversedFlags } from "../table/flags.ts";
import { beginHistory } from "../table/settings.ts";
import type { History, Target } from "../table/target.ts";

/** Several statements see one state of the table and its ledger, even while a run commits. */
export function beginReading(target: Target): string {
  return beginHistory(target.timeZone, "ISOLATION LEVEL REPEATABLE READ READ ONLY");
}

export function readHistory<T>(
  access: Access,
  lane: Lane,
  options: HistoryOptions,
  work: (db: Connection, history: History) => Promise<T>,
): Promise<T> {
  return access.warehouse.use(lane, access.signal, async (db) => {
    const history = await openHistory(db, options);
    return db.transaction(async () => {
      await refuseReversedFlags(db, history);
      return work(db, history);
    }, beginReading(history));
  });
}

/** At most half of a sound table's rows are tombstones, so a sample tells whether the whole needs a look. */
export async function refuseReversedFlags(db: Connection, history: History): Promise<void> {
  if (!history.roles.is_deleted) return;
  const { rowCount: suspect } = await db.query(
    `SELECT FROM (SELECT ${isLive(history, "t")} AS live FROM ${qualified(history.name)} t LIMIT 1000) sample
     HAVING avg(live::int) <= 0.5`,
  );
  const problem = suspect > 0 && (await reversedFlags(db, history));
  if (problem) throw new Refusal(problem);
}
