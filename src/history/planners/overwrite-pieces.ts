/** A key's time, cut wherever a row or a claim starts or stops, and what the claims change in each piece. */

import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf } from "../../warehouse/sql.ts";
import type { LoadColumn, RowShape } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import { isWorkedOut } from "../load/resolve-load.ts";
import { fenced } from "../patch/stage.ts";
import { exactText } from "../patch/staged-changes.ts";
import type { Side } from "../table/comparing.ts";
import { anyDiffers, stageAs, staged } from "../table/comparing.ts";
import { forever } from "../table/periods.ts";
import type { Claims } from "./claims.ts";

/** The tables that overwrite.ts stages, each made from those above it. */
export interface Tables {
  readonly keys: string;
  readonly claims: string;
  readonly rows: string;
  readonly holds: string;
  readonly pieces: string;
  readonly facts: string;
  readonly events: string;
  readonly versions: string;
  readonly wanted: string;
  readonly written: string;
}

/**
 * `position` rises with time within a key, and v1 … are the values that hold over the piece once the plan is applied.
 * A piece is `stated` if a claim holds over it, `covered` if the live row `row_id` does now, and `live` if the key
 * exists over it afterwards.
 */
export function piecesSql(
  shape: RowShape,
  stated: Claims,
  { claims, rows, holds }: Pick<Tables, "claims" | "rows" | "holds">,
): string {
  const { target, storedColumns } = shape;
  const end = forever(target);
  const covered = "(r.stop > g.start) IS TRUE";
  const follows = "(h.start < g.start OR h.follows) IS TRUE";
  const lacks = storedColumns.map((column) => stated.lacks?.(column));
  const value = (column: Column, index: number): string => {
    const [name, { use, source, lost }] = [`v${index + 1}`, column as LoadColumn];
    const known = `CASE WHEN ${covered} THEN r.${name} END`;
    const claimed = lacks[index] ? `CASE WHEN ${lacks[index]} THEN ${known} ELSE c.${name} END` : `c.${name}`;
    // A lost column is NULL from now on: only a claim that moves the present on says so.
    const nulled = `CASE WHEN NOT (h.open AND r.stop = ${end} AND r.start < h.start) THEN ${known} END`;
    const fresh =
      lost === "null"
        ? nulled
        : use === "carried"
          ? `r.${name}`
          : source || use === "excluded" || use === "hash"
            ? claimed
            : known;
    return `CASE WHEN c.id IS NULL THEN r.${name} WHEN c.live THEN ${fresh} END`;
  };
  // A file that lacks a column takes it from the piece before, unless a version from a later time knows better.
  const inherits = `c.live AND ${follows} AND (r.start = g.start) IS NOT TRUE`;
  const donors = lacks.flatMap((lacking, index) =>
    lacking
      ? `max(g.position) FILTER (WHERE (${lacking} AND ${inherits}) IS NOT TRUE) OVER (ORDER BY g.position) AS donor${index + 1}`
      : [],
  );
  const marks = "position, key_id, start, stop, row_id, claim_id, hold_start, open, stated, covered, live, follows";
  const pieces = `SELECT g.position, g.key_id, g.start, g.stop, g.row_id, c.id AS claim_id, h.start AS hold_start, h.open IS TRUE AS open,
  c.id IS NOT NULL AS stated, ${covered} AS covered, coalesce(c.live, ${covered}) AS live, ${follows} AS follows
  ${[...stageAs(storedColumns, value, "v"), ...donors].map((column) => `, ${column}`).join("")}
FROM (
  SELECT row_number() OVER (ORDER BY key_id, at) AS position, key_id, at AS start, lead(at, 1, ${end}) OVER time AS stop,
    max(max(row_id)) OVER time AS row_id, max(max(hold_id)) OVER time AS hold_id
  FROM (
    SELECT key_id, start AS at, id AS row_id, NULL::bigint AS hold_id FROM ${rows} WHERE live
    UNION ALL SELECT key_id, start, NULL, id FROM ${holds}
    UNION ALL SELECT key_id, stop, NULL, NULL FROM ${rows} WHERE live AND stop < ${end}
    UNION ALL SELECT key_id, stop, NULL, NULL FROM ${holds} WHERE stop < ${end}
  ) bounds
  GROUP BY key_id, at WINDOW time AS (PARTITION BY key_id ORDER BY at)
) g
LEFT JOIN ${rows} r ON r.id = g.row_id
LEFT JOIN ${holds} h ON h.id = g.hold_id AND h.stop > g.start
LEFT JOIN ${claims} c ON c.id = h.${stated.complete ? "id" : "claim_id"}`;
  if (donors.length === 0) return pieces;
  const inherited: Side = (_, index) =>
    lacks[index]
      ? `first_value(v${index + 1}) OVER (PARTITION BY donor${index + 1} ORDER BY position)`
      : `v${index + 1}`;
  return `SELECT ${[marks, ...stageAs(storedColumns, inherited, "v")].join(", ")} FROM ${fenced(pieces)} p`;
}

/**
 * Each piece beside the row that covers it, and then beside the piece before it:
 *
 *   head, same  that row starts with the piece; it has the piece's data
 *   opens       the plan starts to speak for the key here
 *   turns       it says something else than just before
 *   seamless    no boundary will lie at its start; `seam` if one does now
 *   statement   numbers the stretches from one `opens` or `turns` to the next
 *   version     numbers the versions that the live pieces form
 */
export function factsSql(shape: RowShape, { pieces, rows }: Pick<Tables, "pieces" | "rows">): string {
  const differ = (use: LoadColumn["use"], other: string): string =>
    anyDiffers(shape.valueColumns, staged("p", "v"), staged(other, "v"), isUsedAs(use));
  // The values of columns that this load does not read are history too, so no merge may swallow them.
  const unread = shape.storedColumns.flatMap((column, index) =>
    isUsedAs("carried", "excluded", "own")(column) && !isWorkedOut(column) ? exactText(`r.v${index + 1}`) : [],
  );
  const besideRow = `SELECT p.*, ${unread.length > 0 ? `ARRAY[${unread.join(", ")}]` : "NULL::text[]"} AS unread, p.covered AND r.start = p.start AS head, p.covered AND r.stop = ${forever(shape.target)} AS row_open,
    p.covered AND NOT ${differ("data", "r")} AS same, ${differ("inplace", "r")} AS overwrites
  FROM ${pieces} p LEFT JOIN ${rows} r ON r.id = p.row_id`;
  const besidePrevious = `SELECT p.position, p.key_id, p.start, p.stop, p.row_id, p.claim_id, p.hold_start, p.open,
    p.stated, p.covered, p.live, p.follows, p.head, p.row_open, p.same, p.overwrites, p.unread,
    (p.hold_start = p.start) IS TRUE AS new_hold, p.head OR (q.covered AND NOT p.covered) IS TRUE AS seam,
    q.live IS TRUE AS was_live, q.stated IS TRUE AS was_stated, ${differ("inplace", "q")} AS overwrites_previous,
    p.live = (q.live IS TRUE) AND NOT (p.live AND ${differ("data", "q")}) AS alike
  FROM ${fenced(besideRow)} p LEFT JOIN ${pieces} q ON q.position = p.position - 1 AND q.key_id = p.key_id`;
  // Equal neighbours that the plan does not change stay as they are, and so does any row with an id of its own.
  const before = (column: string): string => `lag(${column}) OVER (ORDER BY position)`;
  const staysApart = shape.rowsHaveIds
    ? "head"
    : `head AND ${anyOf(["NOT stated AND NOT was_stated", shape.valueColumns.some(isUsedAs("ignore")) && `(same AND ${before("same")}) IS TRUE`, unread.length > 0 && `(${before("covered")} AND unread <> ${before("unread")}) IS TRUE`])}`;
  const judged = `SELECT *, stated AND NOT follows AS opens, follows AND new_hold AND NOT alike AS turns,
    alike AND NOT (live AND ${staysApart}) AS seamless
  FROM ${fenced(besidePrevious)} p`;
  return `SELECT *,
  count(*) FILTER (WHERE opens OR turns) OVER (ORDER BY position) AS statement,
  count(*) FILTER (WHERE live AND NOT seamless) OVER (ORDER BY position) AS version
FROM (${judged}) p`;
}

/**
 * What each claim would be counted as, were they applied one by one in time order. One that opens is measured against
 * the rows that it overwrites, and one that turns against the piece before it. The new values are at `position`; the old
 * ones are `row_id`'s, else the previous piece's.
 */
export function eventsSql(facts: string): string {
  return `(SELECT DISTINCT ON (statement) key_id, since AS at, kind, position, row_id
FROM (
  SELECT f.statement, f.key_id, f.position, f.row_id, o.start AS since,
    CASE WHEN NOT f.live THEN CASE WHEN f.covered THEN 'deleted' END
      WHEN NOT f.covered THEN 'inserted' WHEN NOT f.same THEN 'updated'
      WHEN f.open AND f.row_open AND f.overwrites AND f.hold_start = o.start THEN 'inplace' END AS kind
  FROM ${facts} f JOIN ${facts} o ON o.statement = f.statement AND o.opens WHERE f.stated
) f WHERE kind IS NOT NULL ORDER BY statement, kind <> 'updated', kind = 'inplace', position)
UNION ALL
SELECT key_id, start, CASE WHEN NOT turns THEN 'inplace' WHEN NOT live THEN 'deleted' WHEN was_live THEN 'updated' ELSE 'inserted' END,
  position, NULL
FROM ${facts} WHERE turns OR (follows AND new_hold AND live AND open AND overwrites_previous)`;
}
