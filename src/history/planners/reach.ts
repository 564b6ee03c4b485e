/**
 * How far each claim holds. A claim changes nothing that is known from a later time, so it stops at the sooner of its
 * key's next known time (a boundary, or one remembered) and the next load that may have seen the key.
 */

import { arrayLiteral } from "../../warehouse/sql.ts";
import { remembered } from "../ledger/memory.ts";
import type { Sighting } from "../ledger/sightings.ts";
import type { Horizon } from "../load/horizon.ts";
import { isUsedAs } from "../load/load.ts";
import { fenced } from "../patch/stage.ts";
import { matchKey } from "../patch/steps.ts";
import { anyDiffers, staged } from "../table/comparing.ts";
import { forever, periodOfIso } from "../table/periods.ts";
import type { Claims } from "./claims.ts";
import type { Work } from "./planner.ts";

export interface Reached {
  /**
   * The stretches over which the claims hold, in order of `id`: `key_id`, `claim_id`, `start` and `stop`. One is `open`
   * if only a later claim ends it, and `follows` if it ends the one before it early.
   */
  readonly holds: string;
  /** What later runs must know of the loads that a claim went past, in the form of `Patch.memory` less the key. */
  readonly unseen?: string;
}

/** `claims` and `rows` are tables. */
export async function stageHolds(work: Work, stated: Claims, claims: string, rows: string): Promise<Reached> {
  const { stage, shape } = work;
  const { reach } = stated;
  const bounded =
    reach === "stated"
      ? `SELECT key_id, id AS claim_id, start, bound, false AS unseen FROM ${claims}`
      : await boundedSql(work, stated, reach, claims, rows);
  const { name: holds } = await stage.table(
    "holds",
    `SELECT row_number() OVER (ORDER BY key_id, start) AS id, key_id, claim_id, start, bound, unseen,
  least(bound, lead(start) OVER time) AS stop, bound = ${forever(shape.target)} AS open, (lag(bound) OVER time > start) IS TRUE AS follows
FROM (${bounded}) b WINDOW time AS (PARTITION BY key_id ORDER BY start)`,
    ["id", "key_id", "claim_id"],
  );
  if (reach === "stated" || !reach.ownBoundaries) return { holds };
  return {
    holds,
    unseen: `SELECT key_id, bound AS at, 'unseen' AS kind, min(start) AS since FROM ${holds} WHERE unseen GROUP BY key_id, bound`,
  };
}

async function boundedSql(work: Work, stated: Claims, horizon: Horizon, claims: string, rows: string): Promise<string> {
  const { stage, shape } = work;
  const listed = (part: keyof Sighting): string => arrayLiteral(horizon.sightings.map((sighting) => sighting[part]));
  const { name: sightings } = await stage.table(
    "sightings",
    `SELECT ${periodOfIso(shape.target, "at")} AS at, run, saw
FROM unnest(${listed("at")}::timestamptz[], ${listed("run")}::bigint[], ${listed("saw")}::text[]) s(at, run, saw)
${horizon.otherTools ? `UNION ALL SELECT at, 0, 'started' FROM ${horizon.otherTools}` : ""}`,
  );
  const next = (saw: Sighting["saw"]): string => {
    const times = `(SELECT array_agg(at ORDER BY at) FROM ${sightings} WHERE saw = '${saw}')`;
    return `(${times})[width_bucket(said, ${times}) + 1]`;
  };
  // Where the key was not there for earlier runs to see, only those since then count, its own later snapshots too.
  const nextSince = `(SELECT min(at) FROM ${sightings} s WHERE saw = 'live' AND s.run >= unseen_by AND s.at > said)`;
  const partly = `CASE WHEN unseen_by IS NOT NULL THEN ${nextSince}
    ELSE least(CASE WHEN covered THEN next_live END, CASE WHEN started THEN next_started END) END`;
  const stretches = horizon.ownBoundaries
    ? stretchesSql(work, stated, horizon, claims, rows)
    : unbrokenSql(work, claims);
  const nexts = `SELECT *, ${next("all")} AS next_all, ${next("live")} AS next_live, ${next("started")} AS next_started
  FROM (${madeSql(stated, claims, stretches)}) m`;
  return `SELECT key_id, claim_id, start, bound, live AND unseen_by IS NULL AND (least(next_live, next_started) < bound) IS TRUE AS unseen
FROM (SELECT *, least(next_known, next_all, ${partly}) AS bound FROM ${fenced(nexts)} n) b`;
}

/** Each key's time, cut where a claim starts or something is known, with what holds over each stretch. */
function stretchesSql(
  { shape: { target, valueColumns } }: Work,
  { key, keys }: Claims,
  { otherTools, retracted = [] }: Horizon,
  claims: string,
  rows: string,
): string {
  const [end, none] = [forever(target), `NULL::${target.period.type}`];
  const memory = remembered(target.ledger);
  const ofKeys = `${keys} k JOIN ${memory} m ON ${matchKey(key, staged("k", "k"), staged("m", "k"))}`;
  const isVoid = (time: string): string =>
    retracted.length > 0
      ? `${time} = ANY (${arrayLiteral(retracted)}::timestamptz[]::${target.period.type}[])`
      : "false";
  // Equal rows that a retraction could not merge, such as those with ids, count as one.
  const equal = `NOT ${anyDiffers(valueColumns, staged("r", "v"), staged("p", "v"), isUsedAs("data"))}`;
  const joins = `SELECT r.key_id, r.start, r.stop, r.live, (r.live AND p.live AND p.stop = r.start AND ${equal}) IS TRUE AS joins
    FROM ${rows} r LEFT JOIN ${rows} p ON p.id = r.id - 1 AND p.key_id = r.key_id AND ${isVoid("r.start")}`;
  const bounded =
    retracted.length > 0
      ? `(SELECT *, lead(joins, 1, false) OVER (PARTITION BY key_id ORDER BY start) AS joined FROM (${joins}) r) r`
      : `(SELECT *, false AS joins, false AS joined FROM ${rows}) r`;
  const points = [
    `SELECT key_id, start AS at, id AS claim_id, false AS known, false AS begins, ${none} AS live_until, ${none} AS unseen_until, NULL::bigint AS run FROM ${claims}`,
    `SELECT key_id, start, NULL, NOT joins, live, CASE WHEN live THEN stop END, NULL, NULL FROM ${bounded}`,
    `SELECT key_id, stop, NULL, NOT joined, false, NULL, NULL, NULL FROM ${bounded} WHERE stop < ${end}`,
    memory &&
      `SELECT key_id, at, NULL, NOT (kind = 'boundary' AND ${isVoid("at")}), kind = 'boundary', NULL, NULL, NULL FROM ${ofKeys} WHERE at < ${end}`,
    memory && `SELECT key_id, since, NULL, false, false, NULL, at, run FROM ${ofKeys} WHERE kind = 'unseen'`,
  ];
  const byOtherTool = otherTools ? `bool_or(begins) AND at IN (SELECT at FROM ${otherTools})` : "false";
  return `SELECT key_id, at, max(max(claim_id)) OVER upto AS claim_id, lead(at, 1, ${end}) OVER upto AS next_at,
  coalesce(min(min(at) FILTER (WHERE known)) OVER after, ${end}) AS next_known,
  (max(max(live_until)) OVER upto > at) IS TRUE AS covered,
  (bool_or(${byOtherTool}) OVER upto OR NOT bool_or(${byOtherTool}) OVER after) IS NOT FALSE AS started,
  CASE WHEN max(max(unseen_until)) OVER upto > at THEN max(max(run)) OVER upto END AS unseen_by
FROM (${points.filter(Boolean).join("\n  UNION ALL ")}) p GROUP BY key_id, at
WINDOW upto AS (PARTITION BY key_id ORDER BY at),
  after AS (PARTITION BY key_id ORDER BY at DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
}

/** The stretches of claims that overwrite: nothing but the next claim cuts them. */
function unbrokenSql({ shape: { target } }: Work, claims: string): string {
  const end = forever(target);
  return `SELECT key_id, start AS at, id AS claim_id, lead(start, 1, ${end}) OVER (PARTITION BY key_id ORDER BY start) AS next_at,
  ${end} AS next_known, true AS covered, true AS started, NULL::bigint AS unseen_by FROM ${claims}`;
}

/**
 * Where in each stretch a claim is made: `start`, and for the last time with no sighting since, `said`. In a replay,
 * that is once for each span of snapshots. An absence that changes nothing need not be made again.
 */
function madeSql({ renewals }: Claims, claims: string, stretches: string): string {
  const from = `${fenced(stretches)} s JOIN ${claims} c ON c.id = s.claim_id`;
  if (!renewals) return `SELECT s.*, c.live, c.start, c.through AS said FROM ${from} WHERE s.at = c.start`;

  const { times, spans } = renewals;
  const ints = (values: readonly number[]): string => `(${arrayLiteral(values)}::int[])`;
  const slotsWhere = (step: number): string =>
    ints(spans.flatMap((span, index) => (spans[index + step] === span ? [] : index + 1)));
  const before = (time: string): string =>
    `width_bucket(${time}, ${times}) - ((${times})[width_bucket(${time}, ${times})] = ${time} IS TRUE)::int`;
  const slots = `SELECT s.*, c.live, ${before("s.at")} + 1 AS first, least(${before("s.next_at")}, width_bucket(c.through, ${times})) AS last
    FROM ${from}`;
  return `SELECT s.*, (${times})[greatest(first, ${slotsWhere(-1)}[span + 1])] AS start, (${times})[least(last, ${slotsWhere(1)}[span + 1])] AS said
FROM ${fenced(slots)} s, generate_series(${ints(spans)}[first], ${ints(spans)}[CASE WHEN live OR covered THEN last ELSE first END]) span
WHERE first <= last`;
}
