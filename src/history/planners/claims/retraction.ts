/**
 * A retraction as claims. Each boundary that the load left claims the state from before the load, and reaches as far as
 * a backfill would. One key, with the replay of February and March retracted:
 *
 *            Jan    Feb    Mar    Apr
 *   rows     a------b------c------d------
 *   claims          a      a                  March goes back to January too, as nothing was known in between
 */

import { allOf, anyOf, arrayLiteral, ident, literal, qualified } from "../../../warehouse/sql.ts";
import { remembered } from "../../ledger/memory.ts";
import type { Sighting } from "../../ledger/sightings.ts";
import type { Horizon } from "../../load/horizon.ts";
import { stageOtherTools } from "../../load/horizon.ts";
import { readFirst } from "../../patch/stage.ts";
import { type KeyMatch, keyMatchFor, keyNames, matchKey, rowsOfKeys } from "../../patch/steps.ts";
import { comparableList, named, stageAs, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import type { Role } from "../../table/layouts.ts";
import { endOf, forever, periodOfIso, startOf } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";
import type { Claims } from "../claims.ts";
import type { Mending } from "../mending.ts";
import type { Retraction } from "../retract.ts";
import type { Retracted } from "./retraction-ledger.ts";

export interface RetractionClaims {
  readonly claims: Claims;
  /** For how many keys it matters whether a later load listed them, where `until` does not say. */
  readonly doubtful: number;
  /** The keys whose earlier state ends at a load that may have left them out, and the first such load. */
  readonly unconfirmed: { readonly keys: number; readonly run: number } | undefined;
}

export async function retractionClaims(
  mending: Mending,
  retracted: Retracted,
  until: Retraction["until"],
): Promise<RetractionClaims> {
  const { stage, history, shape } = mending;
  const names = keyNames(shape.keyColumns);
  const { name: keys } = await stage.table("keys", keysSql(mending, retracted), ["key_id", ...names]);
  const key = await keyMatchFor(stage.db, shape.keyColumns, keys);
  const reach = await horizonOf(mending, retracted, until);
  const { name: points } = await stage.table("points", pointsSql(mending, retracted, key, keys), ["key_id"]);
  const { name: resumed } = await stage.table("resumed", resumedSql(history, reach, points), ["key_id"]);
  const [loaded, start] = [periodOfIso(history, literal(retracted.run.at)), startOf(history, "t")];
  const own = [...keyNames(shape.keyColumns, "r"), ...stageAs(shape.storedColumns, named("t"), "v")];
  const relation = `(SELECT row_number() OVER (ORDER BY key_id, r.at) AS id, key_id, ${start} IS NOT NULL AS live,
  r.at AS start, greatest(r.at, ${loaded}) AS through, ${own.join(", ")}
FROM (SELECT * FROM ${resumed} JOIN ${keys} USING (key_id)) r LEFT JOIN ${qualified(history.name)} t
  ON ${allOf([matchKey(key, staged("r", "k"), named("t")), isLive(history, "t"), `${start} = r.resumes`])})`;
  const doubtful = until || !retracted.partial ? 0 : await stage.db.count(doubtSql(history, retracted, resumed));
  return {
    claims: { key, keys, relation, reach, resumes: true },
    doubtful,
    unconfirmed: await unconfirmedKeys(mending, reach, resumed),
  };
}

export function timesSql(history: History, times: readonly string[]): string {
  return `(${arrayLiteral(times)}::timestamptz[]::${history.period.type}[])`;
}

function seenAt(history: History, sightings: readonly Sighting[], saw: Sighting["saw"]): string {
  return timesSql(
    history,
    sightings.filter((sighting) => sighting.saw === saw).map(({ at }) => at),
  );
}

/** Whether the load left the boundary at `time`. `role` names the run that wrote that end of the row `t`. */
function isOwn(history: History, { run, times, dated }: Retracted, time: string, role?: Role): string {
  const [column, iso] = [role && history.roles[role], (at: string): string => periodOfIso(history, literal(at))];
  return anyOf([
    `${time} = ANY (${timesSql(history, times)})`,
    dated &&
      column &&
      `${time} BETWEEN ${iso(dated.from)} AND ${iso(dated.to)} AND t.${ident(column.name)}::text = ${literal(run.runId ?? String(run.run))}`,
  ]);
}

function keysSql({ history, shape: { keyColumns } }: Mending, retracted: Retracted): string {
  const written = anyOf([
    isOwn(history, retracted, startOf(history, "t"), "run_start"),
    isOwn(history, retracted, endOf(history, "t"), "run_end"),
  ]);
  return `SELECT row_number() OVER () AS key_id, * FROM (
  SELECT DISTINCT ON (${comparableList(keyColumns, named("t"))}) ${stageAs(keyColumns, named("t"), "k").join(", ")}
  FROM ${qualified(history.name)} t WHERE ${isLive(history, "t")} AND ${written}
) k`;
}

async function horizonOf(
  { stage, history, shape }: Mending,
  { run, sightings, tenure }: Retracted,
  until: Retraction["until"],
): Promise<Horizon> {
  const from = periodOfIso(history, literal(run.at));
  const mayShow = tenure.adoptedUntil !== null || history.layout.name !== "standard";
  const listed = ({ saw }: Sighting): Sighting["saw"] =>
    until === "change" ? (saw === "all" ? saw : "none") : saw === "none" ? "all" : saw;
  return {
    sightings: sightings.map((sighting) => ({ ...sighting, saw: listed(sighting) })),
    otherTools: mayShow ? await stageOtherTools(stage, shape, tenure, from) : undefined,
    ownBoundaries: true,
  };
}

/**
 * Each time at which something is known of a key:
 *
 *   own, void  the load left it; a load that was retracted before did
 *   holder     the start of the live row that holds from then on, if one does
 */
function pointsSql({ history }: Mending, retracted: Retracted, key: KeyMatch, keys: string): string {
  const [start, stop, memory] = [startOf(history, "t"), endOf(history, "t"), remembered(history.ledger)];
  const none = `NULL::${history.period.type}`;
  const rows = `SELECT c.key_id, ${start} AS start, ${stop} AS stop, ${isOwn(history, retracted, start, "run_start")} AS started,
    ${isOwn(history, retracted, stop, "run_end")} AS stopped FROM ${rowsOfKeys(history, key, keys)} WHERE ${isLive(history, "t")}`;
  const points = [
    `SELECT r.key_id, b.* FROM ${readFirst(rows)} r,
  LATERAL (VALUES (r.start, r.started, r.start, r.stop), (r.stop, r.stopped, ${none}, ${none})) b(at, own, start, stop)`,
    memory &&
      `SELECT c.key_id, m.at, ${isOwn(history, retracted, "m.at")}, NULL, NULL
  FROM ${keys} c JOIN ${memory} m ON ${matchKey(key, staged("c", "k"), staged("m", "k"))}`,
  ];
  return `SELECT key_id, at, bool_or(own) IS TRUE AS own, at = ANY (${timesSql(history, retracted.voided)}) AS void,
  CASE WHEN max(max(stop)) OVER time > at THEN max(max(start)) OVER time END AS holder
FROM (${points.filter(Boolean).join("\n  UNION ALL ")}) p WHERE at < ${forever(history)}
GROUP BY key_id, at WINDOW time AS (PARTITION BY key_id ORDER BY at)`;
}

/** The points to claim. Those with nothing known between them form a chain, and all `resume` the row from before its first. */
function resumedSql(history: History, { sightings, otherTools }: Horizon, points: string): string {
  const seenSince = (times: string): string => `width_bucket(at, ${times}) > width_bucket(lag(at) OVER time, ${times})`;
  const breaks = anyOf([
    "NOT (own OR void) OR lag(own OR void) OVER time IS NOT TRUE",
    seenSince(seenAt(history, sightings, "all")),
    `lag(holder) OVER time IS NOT NULL AND ${seenSince(seenAt(history, sightings, "live"))}`,
    otherTools && seenSince(`(SELECT array_agg(at ORDER BY at) FROM ${otherTools})`),
  ]);
  return `SELECT * FROM (
  SELECT key_id, at, next_at, holder, first_value(before) OVER chained AS resumes, bool_or(own) OVER chained AS claimed
  FROM (
    SELECT *, count(*) FILTER (WHERE breaks) OVER (PARTITION BY key_id ORDER BY at) AS chain FROM (
      SELECT *, lag(holder) OVER time AS before, lead(at, 1, ${forever(history)}) OVER time AS next_at, ${breaks} AS breaks
      FROM ${points} WINDOW time AS (PARTITION BY key_id ORDER BY at)
    ) p
  ) p WINDOW chained AS (PARTITION BY key_id, chain ORDER BY at)
) p WHERE claimed`;
}

/** Of a point: the time of the next sighting of that kind. */
export function nextSeen(history: History, sightings: readonly Sighting[], saw: Sighting["saw"]): string {
  const times = seenAt(history, sightings, saw);
  return `${times}[width_bucket(at, ${times}) + 1]`;
}

/** A load without deletes has not listed a key that stayed absent. Of any other key that it left alone, nothing is known. */
function doubtSql(history: History, { sightings }: Retracted, resumed: string): string {
  const next = (saw: Sighting["saw"]): string => nextSeen(history, sightings, saw);
  return `SELECT count(DISTINCT key_id) FROM ${resumed}
    WHERE least(${next("none")}, CASE WHEN holder IS NOT NULL THEN ${next("live")} END) < least(next_at, ${next("all")})`;
}

/** The ledger tells how many keys a load left out, but not which. Any that it did not change may be among them. */
async function unconfirmedKeys(
  { stage, history }: Mending,
  { sightings }: Horizon,
  resumed: string,
): Promise<RetractionClaims["unconfirmed"]> {
  const partial = sightings.filter(({ saw, leftOut }) => saw !== "none" && leftOut > 0);
  if (partial.length === 0) return undefined;
  const next = (saw: Sighting["saw"]): string => nextSeen(history, sightings, saw);
  const times = timesSql(
    history,
    partial.map(({ at }) => at),
  );
  const { keys, first } = await stage.db.one<{ keys: number; first: number }>(
    `SELECT count(DISTINCT key_id) AS keys, width_bucket(min(stop), ${times}) - 1 AS first FROM (
       SELECT key_id, next_at, least(${next("all")}, CASE WHEN holder IS NOT NULL THEN ${next("live")} END) AS stop FROM ${resumed}
     ) c WHERE stop < next_at AND stop = ANY (${times})`,
  );
  const load = partial[first];
  return load && { keys, run: load.run };
}
