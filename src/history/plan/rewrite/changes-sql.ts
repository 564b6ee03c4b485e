/** An overwrite's changes: what each snapshot would be counted as, were they applied one by one in time order. */

import type { Load } from "../../load/load.ts";
import { fenced } from "../../patch/stage.ts";
import { packRow } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import type { Planning } from "../../planners/planner.ts";
import { stageAs, staged } from "../../table/comparing.ts";
import { forever } from "../../table/periods.ts";
import type { Pieces } from "./pieces.ts";

/**
 * A key's first statement is measured against the rows that it overwrites, and each later one against the statement
 * before it. The new values are at `position`; the old ones are `row_id`'s, else the previous piece's.
 */
export function eventsSql({ facts }: Pieces): string {
  return `(SELECT DISTINCT ON (statement) key_id, since AS at, kind, position, row_id
FROM (
  SELECT f.statement, f.key_id, f.position, f.row_id, o.start AS since,
    CASE WHEN NOT f.live THEN CASE WHEN f.covered THEN 'deleted' END
      WHEN NOT f.covered THEN 'inserted' WHEN NOT f.same THEN 'updated'
      WHEN f.open AND f.row_open AND f.overwrites AND f.claim_start = o.start THEN 'inplace' END AS kind
  FROM ${facts} f JOIN ${facts} o ON o.statement = f.statement AND o.opens WHERE f.stated
) f WHERE kind IS NOT NULL ORDER BY statement, kind <> 'updated', kind = 'inplace', position)
UNION ALL
SELECT key_id, start, CASE WHEN NOT turns THEN 'inplace' WHEN NOT live THEN 'deleted' WHEN was_live THEN 'updated' ELSE 'inserted' END,
  position, NULL
FROM ${facts} WHERE turns OR (follows AND new_claim AND live AND open AND overwrites_previous)`;
}

export function changesSql(
  { load, rowType }: Planning,
  tables: { events: string; written: string; rows: string; pieces: string },
): string {
  const { keyColumns, valueColumns } = load;
  const values = stageAs(valueColumns, (_, index) => `CASE WHEN e.kind <> 'deleted' THEN p.v${index + 1} END`, "v");
  const withOld = (table: string, joined: string, which: string): string =>
    `SELECT e.*, CASE WHEN e.kind <> 'inserted' THEN ${packRow(rowType, valueColumns, staged("o", "v"))} END AS old
FROM ${tables.events} e LEFT JOIN ${table} o ON ${joined} WHERE ${which}`;
  const events = [
    withOld(tables.rows, "o.id = e.row_id", "e.row_id IS NOT NULL"),
    withOld(tables.pieces, "o.position = e.position - 1", "e.row_id IS NULL"),
  ];
  const columns = ["row_number() OVER () AS id, e.key_id, e.at::timestamptz AS at, e.kind, e.old"];
  return `SELECT ${[...columns, ...keyNames(keyColumns, "k"), ...values].join(", ")}
FROM ${fenced(events.join(" UNION ALL "))} e JOIN ${tables.written} k USING (key_id) JOIN ${tables.pieces} p USING (position)`;
}

/** The keys whose last piece, the one with no end, comes out other than it is now. */
export function presentSql({ target }: Load, { facts }: Pieces, written: string): string {
  return `(SELECT key_id FROM ${facts} JOIN ${written} USING (key_id)
    WHERE stop = ${forever(target)} AND stated AND (live <> covered OR (live AND (NOT same OR overwrites))))`;
}
