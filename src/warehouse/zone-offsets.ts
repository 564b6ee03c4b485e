import { knowsZone, rememberZone, type ZoneOffsets } from "../text/time.ts";
import type { Connection } from "./warehouse.ts";

/**
 * Looks at the clock every four days, which is more often than any zone has changed it, and bisects to the second.
 * AT TIME ZONE would take a name such as CET for the abbreviation, so the zone is set, and then set back.
 */
const offsetsSql = `
  WITH RECURSIVE zone AS MATERIALIZED (
    SELECT current_setting('TimeZone') AS was, set_config('TimeZone', $1, true), -4102444800 AS first, 345600 AS step
  ), changes AS (
    SELECT t AS before, t + step AS after FROM zone, generate_series(first, $2::bigint, step) t
    WHERE date_part('timezone', to_timestamp(t)) <> date_part('timezone', to_timestamp(t + step))
    UNION ALL
    SELECT CASE WHEN same THEN middle ELSE before END, CASE WHEN same THEN after ELSE middle END
    FROM changes, LATERAL (SELECT (before + after) / 2 AS middle) m,
      LATERAL (SELECT date_part('timezone', to_timestamp(before)) = date_part('timezone', to_timestamp(middle))) s(same)
    WHERE after - before > 1
  ), starts AS (
    SELECT first AS t FROM zone UNION ALL SELECT after FROM changes WHERE after - before = 1
  )
  SELECT json_agg(ARRAY[t, date_part('timezone', to_timestamp(t))] ORDER BY t) AS changes,
    set_config('TimeZone', min(was), true)
  FROM starts, zone`;

const until = Date.UTC(2100, 0) / 1000;

/** Has times in this zone shown by the server's rules, which Node's may differ from. It asks once for each zone. */
export async function learnZone(db: Connection, zone: string): Promise<void> {
  if (knowsZone(zone)) return;
  const { changes } = await db.one<Pick<ZoneOffsets, "changes">>(offsetsSql, [zone, String(until)]);
  rememberZone(zone, { changes, until });
}
