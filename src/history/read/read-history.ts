import type { HistoryOptions } from "../../definition/definition.ts";
import type { Access, Connection, Lane } from "../../warehouse/warehouse.ts";
import type { History, Target } from "../layout/history.ts";
import { openHistory } from "../layout/open-history.ts";
import { beginHistory } from "../layout/settings.ts";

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
    return db.transaction(() => work(db, history), beginReading(history));
  });
}
