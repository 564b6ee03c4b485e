/** The events that keep their keys from being loaded, and what is said of them. */

import type { ErrorCode } from "../../../error-codes.ts";
import { counted } from "../../../text/count.ts";
import { ident } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import type { Load } from "../../load/load.ts";
import { isReadAs } from "../../load/load.ts";
import { evidence, underOwnNames } from "../../patch/evidence.ts";
import { isKept } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import type { Blocker } from "../../patch/summary.ts";
import { anyDiffers, staged } from "../../table/comparing.ts";
import type { Moment } from "../../table/moments.ts";

/** Why a key's events cannot be loaded, as the column `fault` has it. */
const FAULTS = {
  "no time": ({ rowTime }: Load) => ({
    code: "bad_time",
    what: `an event with no ${rowTime?.name}`,
    fix: "Fill it in, or leave those keys out.",
  }),
  "in the future": ({ rowTime, target }: Load) => ({
    code: "time_in_future",
    what: `an event whose ${rowTime?.name} is in the future`,
    fix: `Leave those keys out until then. A time without an offset is read in ${target.timeZone}.`,
  }),
  tie: ({ order }: Load) => ({
    code: "duplicate_key",
    what: `different events at one time${order.length > 0 ? " and of one order" : ""}`,
    fix: "Name the columns that tell which came last in event_order, such as a sequence number, or leave those keys out.",
  }),
} satisfies Record<string, (load: Load) => { code: ErrorCode; what: string; fix: string }>;

/** Each with its `problem`. Exact repeats are no tie. */
export function faultySql({ valueColumns }: Load, events: string): string {
  const differ = anyDiffers(valueColumns, staged("c", "v"), staged("n", "v"), isReadAs("data", "inplace"));
  return `SELECT c.*, c.fault AS problem FROM ${events} c WHERE c.fault IS NOT NULL
UNION ALL
SELECT e.*, 'tie' FROM (
  SELECT DISTINCT unnest(ARRAY[c.id, n.id]) AS id FROM ${events} c JOIN ${events} n ON n.id = c.id + 1
  WHERE c.tied AND c.fault IS NULL AND (c.live <> n.live OR ${differ})
) t JOIN ${events} e USING (id)`;
}

export function faultsAsChangesSql(
  { keyColumns, valueColumns }: Load,
  changes: string,
  faulty: string,
  clock: Moment,
): string {
  const names = [...keyNames(keyColumns), ...valueColumns.map((_, index) => `v${index + 1}`)].join(", ");
  return `INSERT INTO ${changes} (id, key_id, at, kind, ${names})
SELECT -row_number() OVER (), key_id, coalesce(timed, '${clock.iso}'), CASE WHEN live THEN 'inserted' ELSE 'deleted' END, ${names}
FROM ${faulty} c WHERE problem <> 'tie' OR NOT EXISTS (SELECT FROM ${changes} o WHERE o.key_id = c.key_id)`;
}

export async function faultBlockers(
  db: Connection,
  load: Load,
  faulty: string,
  leftOut: string | undefined,
): Promise<Blocker[]> {
  const { target, keyColumns, valueColumns, rowTime, source } = load;
  const shown = [
    ...underOwnNames(keyColumns, staged("c", "k")),
    `c.timed AS ${ident(`${rowTime?.name} of the event`)}`,
    ...underOwnNames(valueColumns, staged("c", "v")),
  ];
  const blockers: Blocker[] = [];
  for (const [problem, explain] of Object.entries(FAULTS)) {
    const from = `FROM ${faulty} c WHERE problem = '${problem}' AND ${isKept(leftOut)}`;
    const found = await evidence(db, target, keyColumns, `SELECT ${shown.join(", ")} ${from} ORDER BY c.id`);
    if (!found) continue;
    const { code, what, fix } = explain(load);
    const keys = counted(await db.count(`SELECT count(DISTINCT key_id) ${from}`), "key");
    blockers.push({
      code,
      cause: `${source.label} has ${what} for ${keys} (${found.examples}).`,
      fix,
      rows: found.rows,
    });
  }
  return blockers;
}
