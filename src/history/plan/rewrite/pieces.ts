/** Each key's time, cut wherever a row, a claim or a span starts or stops. */
import type { Column } from "../../../warehouse/catalog/table.ts";
import { isUsedAs, type Load, type LoadColumn } from "../../load/load.ts";
import { fenced } from "../../patch/stage.ts";
import type { Planning } from "../../planners/planner.ts";
import { anyDiffers, stageAs, staged } from "../../table/comparing.ts";
import { forever } from "../../table/periods.ts";
import type { Gathered } from "./gather.ts";
import type { Slot } from "./slots.ts";

export interface Pieces {
  /** `position`, which rises with time within a key, and the values that hold over the piece as v1 …. */
  readonly values: string;
  /**
   * What is known of each piece:
   *
   *   stated   the plan speaks for it, with a claim or by the key's absence
   *   live     the key exists over it once the plan is applied
   *   covered  a live row, `row_id`, covers it now; `head` if that row starts with it
   *   same     that row has the piece's data
   *   opens    the plan starts to speak for the key here
   *   turns    the plan's statement differs from that of the piece before
   *   version  numbers the versions that the live pieces form
   */
  readonly facts: string;
}

export async function cutPieces(planning: Planning, slots: readonly Slot[], gathered: Gathered): Promise<Pieces> {
  const { stage, load } = planning;
  const partlyKnown = load.storedColumns.some((column) => slotsWithout(column, slots).length > 0);
  if (partlyKnown) await stage.run(`CREATE INDEX ON ${gathered.claims} (key_id, id)`);
  const { name: values } = await stage.table("pieces", piecesSql(load, slots, gathered), [
    "position",
    "key_id",
    "row_id",
  ]);
  const { name: facts } = await stage.table("facts", factsSql(load, values, gathered.rows), [
    "key_id",
    "live",
    "stated",
  ]);
  return { values, facts };
}

function slotsWithout({ source }: LoadColumn, slots: readonly Slot[]): number[] {
  return slots.filter(({ missing }) => source && missing.includes(source.name)).map(({ slot }) => slot);
}

function piecesSql(load: Load, slots: readonly Slot[], { rows, claims, spans }: Gathered): string {
  const { target, storedColumns, withDelete } = load;
  const covered = "(r.stop > g.start) IS TRUE";
  const stated = withDelete ? "(g.span_stop > g.start) IS TRUE" : "c.id IS NOT NULL";
  const claimed = (column: Column, index: number): string => {
    const [name, { use, source }] = [`v${index + 1}`, column as LoadColumn];
    if (use === "carried") return `r.${name}`;
    if (use === "excluded" || use === "hash") return `c.${name}`;
    const unknown = `CASE WHEN ${covered} THEN r.${name} END`;
    const without = slotsWithout(column as LoadColumn, slots).join(", ");
    if (!source || !without) return source ? `c.${name}` : unknown;
    // In a replay, the last file that had the column speaks for it, until the key is deleted or a later version knows better.
    const earlier = `FROM ${claims} e WHERE e.key_id = c.key_id AND e.id < c.id AND e.span = c.span
      AND (e.first NOT IN (${without}) OR e.before_gap)`;
    const carried = `CASE WHEN ${covered} AND r.start >= e.stop THEN r.${name} WHEN NOT e.before_gap THEN e.${name} END`;
    return `CASE WHEN c.first NOT IN (${without}) THEN c.${name}
      WHEN EXISTS (SELECT ${earlier}) THEN (SELECT ${carried} ${earlier} ORDER BY e.id DESC LIMIT 1) ELSE ${unknown} END`;
  };
  const values = stageAs(
    storedColumns,
    (column, index) => `CASE WHEN c.id IS NULL THEN r.v${index + 1} ELSE ${claimed(column, index)} END`,
    "v",
  );
  const end = forever(target);
  const none = `NULL::${target.period.type}`;
  return `SELECT g.position, g.key_id, g.start, g.stop, g.span, g.row_id, c.id AS claim_id, c.start AS claim_start,
  c.open IS TRUE AS open, ${stated} AS stated, ${covered} AS covered, c.id IS NOT NULL OR (${covered} AND NOT ${stated}) AS live
  ${values.map((value) => `, ${value}`).join("")}
FROM (
  SELECT row_number() OVER (ORDER BY key_id, at) AS position, key_id, at AS start, lead(at, 1, ${end}) OVER time AS stop,
    max(max(row_id)) OVER time AS row_id, max(max(claim_id)) OVER time AS claim_id,
    max(max(span)) OVER time AS span, max(max(span_stop)) OVER time AS span_stop
  FROM (
    SELECT key_id, start AS at, id AS row_id, NULL::bigint AS claim_id, NULL::int AS span, ${none} AS span_stop FROM ${rows} WHERE live
    UNION ALL SELECT key_id, start, NULL, id, NULL, NULL FROM ${claims}
    UNION ALL SELECT key_id, start, NULL, NULL, span, stop FROM ${spans}
    UNION ALL SELECT key_id, stop, NULL, NULL, NULL, NULL FROM ${rows} WHERE live AND stop < ${end}
    UNION ALL SELECT key_id, stop, NULL, NULL, NULL, NULL FROM ${claims} WHERE stop < ${end}
    UNION ALL SELECT key_id, stop, NULL, NULL, NULL, NULL FROM ${spans} WHERE stop < ${end}
  ) bounds
  GROUP BY key_id, at WINDOW time AS (PARTITION BY key_id ORDER BY at)
) g
LEFT JOIN ${rows} r ON r.id = g.row_id
LEFT JOIN ${claims} c ON c.id = g.claim_id AND c.stop > g.start`;
}

function factsSql(load: Load, pieces: string, rows: string): string {
  const differ = (use: LoadColumn["use"], other: string): string =>
    anyDiffers(load.valueColumns, staged("p", "v"), staged(other, "v"), isUsedAs(use));
  // Equal neighbours that the plan does not touch stay as they are, and so does any row with an id of its own.
  const joins = `was_live AND alike AND (stated OR was_stated OR NOT head) ${load.rowsHaveIds ? "AND NOT head" : ""}`;
  const besideRow = `SELECT p.*, p.covered AND r.start = p.start AS head, p.covered AND r.stop = ${forever(load.target)} AS row_open,
    p.covered AND NOT ${differ("data", "r")} AS same, ${differ("inplace", "r")} AS overwrites
  FROM ${pieces} p LEFT JOIN ${rows} r ON r.id = p.row_id`;
  const besidePrevious = `SELECT p.position, p.key_id, p.start, p.stop, p.row_id, p.claim_id, p.claim_start, p.open,
    p.stated, p.covered, p.live, p.head, p.row_open, p.same, p.overwrites,
    q.live IS TRUE AS was_live, q.stated IS TRUE AS was_stated, p.claim_id IS DISTINCT FROM q.claim_id AS new_claim,
    (p.stated AND q.stated AND p.span = q.span) IS TRUE AS follows, ${differ("inplace", "q")} AS overwrites_previous,
    (p.live = q.live AND NOT (p.live AND ${differ("data", "q")})) IS TRUE AS alike
  FROM ${fenced(besideRow)} p LEFT JOIN ${pieces} q ON q.position = p.position - 1 AND q.key_id = p.key_id`;
  return `SELECT *,
  count(*) FILTER (WHERE opens OR turns) OVER (ORDER BY position) AS statement,
  count(*) FILTER (WHERE live AND NOT (${joins})) OVER (ORDER BY position) AS version
FROM (SELECT *, stated AND NOT follows AS opens, follows AND new_claim AND NOT alike AS turns FROM ${fenced(besidePrevious)} p) p`;
}
