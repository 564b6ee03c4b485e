/**
 * A log sends its events again, and no one can mend one that is only appended to. So a correction remembers a digest of
 * what each event under it had said, and a repeat of that event no longer counts. Any other event still does.
 */

import { ident, qualified } from "../../../warehouse/sql.ts";
import { stands } from "../../ledger/find-ledger.ts";
import { remembered } from "../../ledger/memory.ts";
import type { RowShape } from "../../load/load.ts";
import { keyNames, matchKey, rowsOfKeys } from "../../patch/steps.ts";
import { staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, forever, startOf } from "../../table/periods.ts";
import { lastShape } from "../../table/stored-shape.ts";
import type { Target } from "../../table/target.ts";
import type { Claims } from "../claims.ts";
import type { Mending } from "../mending.ts";

/** By the target's order and less NULLs at the end, so that it outlasts a renamed or an added column. */
function digest({ table }: Target, live: string, valueIn: (name: string) => string | undefined): string {
  const values = table?.columns.flatMap(({ name }) => valueIn(name) ?? []) ?? [];
  return `CASE WHEN ${live} THEN md5(rtrim(ROW(${values.join(", ")})::text, ',)')) ELSE '' END`;
}

/** Whether the memory's row `m`, of the kind `corrected`, is of the staged event `row`. */
export function repeatsCorrected({ target, dataColumns, storedColumns }: RowShape, row: string): string {
  const valueIn = (name: string): string | undefined => {
    const column = dataColumns.find((each) => each.name === name);
    return column && staged(row, "v")(column, storedColumns.indexOf(column));
  };
  return `m.rank[1] = ${digest(target, `${row}.live`, valueIn)}`;
}

/** As `Patch.memory`: each time under the claims at which an event may have come. Undefined where no log was loaded. */
export async function stageCorrectedEvents(
  { stage, history, shape }: Mending,
  { key, keys, relation }: Claims,
): Promise<string | undefined> {
  const { ledger, period } = history;
  const logs = `SELECT count(*) FROM (SELECT FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND kind = 'load' AND loads = '[]' LIMIT 1) l`;
  if (!ledger.lastLoad || (await stage.db.count(logs)) === 0) return undefined;
  const data = lastShape(history)?.dataColumns ?? [];
  const said = digest(history, "true", (name) => (data.includes(name) ? `t.${ident(name)}` : undefined));
  const { name: rows } = await stage.table(
    "said",
    `SELECT c.key_id, ${startOf(history, "t")} AS start, ${endOf(history, "t")} AS stop, ${said} AS said
FROM ${rowsOfKeys(history, key, keys)} WHERE ${isLive(history, "t")}`,
  );
  const memory = remembered(ledger);
  const points = [
    `SELECT key_id, start AS at, true AS known, said, NULL::${period.type} AS bound FROM ${rows}`,
    `SELECT key_id, stop, true, '', NULL FROM ${rows} WHERE stop < ${forever(history)}`,
    `SELECT key_id, start, false, NULL, bound FROM ${relation}`,
    memory &&
      `SELECT key_id, at, true, NULL, NULL FROM ${keys} k JOIN ${memory} m ON ${matchKey(key, staged("k", "k"), staged("m", "k"))}
  WHERE kind <> 'unseen'`,
  ];
  const { name } = await stage.table(
    "corrected_events",
    `SELECT key_id, ${keyNames(shape.keyColumns, "k").join(", ")}, at, 'corrected' AS kind, NULL::${period.type} AS since,
  NULL::timestamptz AS exact, ARRAY[coalesce(said, '')] AS rank
FROM (
  SELECT key_id, at, known, bound, max(said) OVER (PARTITION BY key_id, stretch) AS said FROM (
    SELECT key_id, at, bool_or(known) AS known, max(said) AS said, count(max(said)) OVER time AS stretch, max(max(bound)) OVER time AS bound
    FROM (${points.filter(Boolean).join("\n  UNION ALL ")}) p GROUP BY key_id, at WINDOW time AS (PARTITION BY key_id ORDER BY at)
  ) p
) p JOIN ${keys} k USING (key_id) WHERE known AND at < bound`,
    ["key_id"],
  );
  return name;
}
