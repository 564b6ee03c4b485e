import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { qualified } from "../../../warehouse/sql.ts";
import { named, sameKey } from "../../layout/compare-sql.ts";
import { covers, isOpen, storedEndOf } from "../../layout/period-sql.ts";
import type { Planning } from "../planner.ts";
import { onlySnapshot } from "../time/schedule.ts";
import { targetInScope } from "./scope.ts";

/** Beyond this share of closed rows, looking for their overlaps costs more than it saves. */
const MOST_CLOSED = 0.1;

/** Whether no source row can match two target rows, and the source is cheap to count. */
export async function matchesOnce({ stage, load, schedule }: Planning): Promise<boolean> {
  const { source, target, keyColumns } = load;
  const { live, liveAndClosed, oneOpenEnd } = schedule.survey;
  const allowed = [...namesOf(keyColumns), target.roles.valid_to.name];
  const guarded = target.table?.uniqueKeys.some(
    (key) => key.proven && key.columns.every((name) => allowed.includes(name)),
  );
  if (!guarded || !oneOpenEnd || source.kept === "computed" || liveAndClosed > live * MOST_CLOSED) return false;
  if (liveAndClosed === 0) return true;
  // The index keeps open rows apart. In the past, a closed row may overlap another.
  const { at } = onlySnapshot(schedule);
  const { rowCount } = await stage.db.query(
    `SELECT FROM ${targetInScope(load)} t JOIN ${qualified(target.name)} o ON ${sameKey(keyColumns, named("t"), named("o"), () => false)}
     WHERE ${covers(target, "t", at.sql)} AND NOT ${isOpen(target, "t")} AND ${covers(target, "o", at.sql)}
       AND ${storedEndOf(target, "o")} IS DISTINCT FROM ${storedEndOf(target, "t")}
     HAVING count(*) > 0`,
  );
  return rowCount === 0;
}
