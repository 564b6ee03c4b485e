/** The loads, yore's or another tool's, that may have seen a key after a given time. */

import type { Column } from "../../warehouse/catalog/table.ts";
import { isoTime, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { named, sameKey, stageAs, staged } from "../table/comparing.ts";
import { endOf, isOpen, periodOfIso, startOf } from "../table/periods.ts";
import type { Ledger, Target } from "../table/target.ts";
import { stands } from "./find-ledger.ts";
import { remembered } from "./memory.ts";

/** A time at which a load looked at the source. */
export interface Sighting {
  readonly at: string;
  /** 0 for another tool's. */
  readonly run: number;
  /**
   * Which keys of the load being planned it saw: `all`; without deletes, the `live` ones; with another scope, `none`
   * for sure. Another tool's saw all but those whose first version starts later.
   */
  readonly saw: "all" | "live" | "none" | "started";
  /** How many keys its run left out, or whose rows it skipped. */
  readonly leftOut: number;
}

const RETRACTED = "SELECT (shape #>> '{details,retracts}')::bigint FROM standing WHERE kind = 'retract'";

/** The standing snapshots from a time on, oldest first, less those that a later run has overwritten or retracted. */
export async function ledgerSightings(
  db: Connection,
  ledger: Ledger,
  from: string,
  scope: string | null,
): Promise<Sighting[]> {
  if (!ledger.lastLoad) return [];
  const time = `${literal(from)}::timestamptz`;
  return db.records<Sighting>(
    `WITH standing AS (SELECT * FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")}),
     loads AS (
       SELECT r.run, r.left_out, r.backfill, l.*,
         CASE WHEN r.scope IS NOT NULL AND r.scope IS DISTINCT FROM ${literal(scope)} THEN 'none'
           WHEN r.with_delete THEN 'all' ELSE 'live' END AS saw
       FROM standing r, jsonb_to_recordset(r.loads) l(at timestamptz, until timestamptz, bound text, spared bigint)
       WHERE (r.backfill OR (r.loads -> -1 ->> 'at')::timestamptz >= ${time})
         AND r.run NOT IN (${RETRACTED})
     ), overwritten AS MATERIALIZED (
       SELECT run, range_agg(tstzrange(at, until)) AS times FROM loads
       WHERE backfill AND saw = 'all' AND bound <> 'next' GROUP BY run
     )
     SELECT ${isoTime("t.at")} AS at, l.run, l.saw, l.left_out + coalesce(l.spared, 0) AS "leftOut"
     FROM loads l, LATERAL (VALUES (l.at), (CASE l.bound WHEN 'time' THEN l.until END)) t(at)
     WHERE t.at >= ${time} AND NOT EXISTS (SELECT FROM overwritten o WHERE o.run > l.run AND o.times @> t.at)
     ORDER BY t.at, l.run`,
  );
}

/** The times of the retracted snapshots, from a time on. */
export async function retractedTimes(db: Connection, ledger: Ledger, from: string): Promise<string[]> {
  if (!ledger.lastLoad) return [];
  const found = await db.records<{ at: string }>(
    `WITH standing AS (SELECT * FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")})
     SELECT ${isoTime("l.at")} AS at FROM standing r, jsonb_to_recordset(r.loads) l(at timestamptz)
     WHERE r.run IN (${RETRACTED}) AND l.at >= ${literal(from)}`,
  );
  return found.map(({ at }) => at);
}

/** What the ledger says of a target's time as a whole. */
export interface Tenure {
  /** The times of the rows that the table had before yore's first run. */
  readonly adoptedFrom: string | null;
  readonly adoptedUntil: string | null;
}

export async function tenureOf(db: Connection, ledger: Ledger): Promise<Tenure> {
  if (!ledger.lastLoad) return { adoptedFrom: null, adoptedUntil: null };
  return db.one<Tenure>(
    `SELECT min(shape #>> '{details,adoptedFrom}') AS "adoptedFrom", ${isoTime("max(adopted_until)")} AS "adoptedUntil"
     FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")}`,
  );
}

/** The table's period boundaries from a time on, as `at`; with their keys, if the memory may tell them to be events. */
export function boundariesSql(target: Target, key: readonly Column[], from: string): string {
  const keys = remembered(target.ledger) ? stageAs(key, named("t"), "k") : [];
  const select = (time: string, where: string): string =>
    `SELECT ${[`${time} AS at`, ...keys].join(", ")} FROM ${qualified(target.name)} t WHERE ${time} BETWEEN ${from} AND ${periodOfIso(target, "statement_timestamp()")} AND ${where}`;
  const both = [select(startOf(target, "t"), "true"), select(endOf(target, "t"), `NOT ${isOpen(target, "t")}`)];
  return `SELECT ${keys.length > 0 ? "" : "DISTINCT "}* FROM (${both.join(" UNION ALL ")}) b`;
}

/**
 * Another tool's runs are not in the ledger. They show as the boundaries, of any key, that no run of yore's accounts
 * for. `boundaries` is a table from `boundariesSql`. Gives each such time from `from` on, as `at`.
 */
export function otherToolsTimesSql(
  target: Target,
  key: readonly Column[],
  tenure: Tenure,
  boundaries: string,
  from: string,
): string {
  const { ledger, period } = target;
  const memory = remembered(ledger);
  const times = memory
    ? `SELECT DISTINCT at FROM (
    TABLE ${boundaries} UNION ALL SELECT at, ${key.map(staged("m", "k")).join(", ")} FROM ${memory} m WHERE kind = 'boundary' AND at >= ${from}
  ) b WHERE NOT EXISTS (SELECT FROM ${memory} m
    WHERE m.kind = 'event' AND m.at = b.at AND ${sameKey(key, staged("m", "k"), staged("b", "k"), () => true)})`
    : `TABLE ${boundaries}`;
  if (!ledger.lastLoad) return times;
  const { adoptedFrom, adoptedUntil } = tenure;
  const adopted = `multirange(${adoptedUntil ? `tstzrange(${literal(adoptedFrom)}, ${literal(adoptedUntil)}, '[]')` : "'empty'::tstzrange"})`;
  return `WITH standing AS (SELECT * FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")}),
own AS (
  SELECT unnest(ARRAY[l.at, CASE l.bound WHEN 'time' THEN l.until END]) AS at
  FROM standing, jsonb_to_recordset(loads) l(at timestamptz, until timestamptz, bound text)
  UNION SELECT m.at FROM standing, unnest(ARRAY[at, until]) m(at) WHERE kind <> 'load' AND NOT m.at <@ ${adopted}
), dated AS (
  SELECT range_agg(tstzrange((d ->> 'from')::timestamptz, (d ->> 'to')::timestamptz, '[]')) - ${adopted} AS times
  FROM standing, LATERAL (SELECT shape #> '{details,dated}' AS d) d WHERE d IS NOT NULL
)
SELECT at FROM (${times}) b
WHERE NOT EXISTS (SELECT FROM own WHERE own.at = b.at::timestamptz) AND ((TABLE dated) @> at::timestamptz) IS NOT TRUE
UNION SELECT s.at::timestamptz::${period.type} FROM standing, jsonb_array_elements_text(shape #> '{details,sharedTimes}') s(at)
WHERE s.at::timestamptz >= ${from}`;
}
