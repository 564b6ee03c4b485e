import { anyOf } from "../../../warehouse/sql.ts";
import type { Load } from "../../load/load.ts";
import { fenced } from "../../patch/stage.ts";
import { keyNames } from "../../patch/steps.ts";
import { anyDiffers, stageAs, staged } from "../../table/comparing.ts";
import { forever } from "../../table/periods.ts";
import type { Gathered } from "./gather.ts";
import type { Pieces } from "./pieces.ts";
import { wantedSql, withInPlaceValues } from "./wanted-rows.ts";

/**
 * `row_id` is the existing row that lives on as the version. A split row stays with its earliest part, and of merged
 * rows the latest survives. A row with an id stays with its start, and is restated there if need be.
 */
export function versionsSql(load: Load, { facts, values }: Pieces, rows: string, events: string): string {
  const end = forever(load.target);
  const survivor = `max(row_id) FILTER (WHERE ${load.rowsHaveIds ? "head" : "keeps"})`;
  const copied = `max(row_id) FILTER (WHERE claim_id IS NULL)`;
  const base = `coalesce(${load.rowsHaveIds ? "max(row_id) FILTER (WHERE head AND same)" : survivor}, ${copied})`;
  const grouped = `SELECT key_id, min(start) AS start, max(stop) AS stop, ${survivor} AS row_id, ${base} AS base_id,
    min(position) AS first_piece, max(position) FILTER (WHERE open) AS last_open_piece,
    lag(max(stop)) OVER time AS previous_stop, lead(min(start)) OVER time AS next_start
  FROM (
    SELECT *, same AND position = min(position) FILTER (WHERE same) OVER (PARTITION BY row_id) AS keeps
    FROM ${facts} WHERE live AND key_id IN (SELECT key_id FROM ${events})
  ) f GROUP BY key_id, version WINDOW time AS (PARTITION BY key_id ORDER BY version)`;
  const own = stageAs(
    load.storedColumns,
    (_, index) => `CASE WHEN b.id IS NULL THEN p.v${index + 1} ELSE b.v${index + 1} END`,
    "v",
  );
  const valued = `SELECT ${["v.*", `b.id IS NULL OR b.stop = ${end} OR v.stop = ${end} AS was_open`, ...own].join(", ")}
FROM (${grouped}) v JOIN ${values} p ON p.position = v.first_piece LEFT JOIN ${rows} b ON b.id = v.base_id`;
  const columns = ["v.key_id, v.start, v.stop, v.row_id, v.base_id IS NULL AS restated, v.previous_stop, v.next_start"];
  return `SELECT ${[...columns, ...withInPlaceValues(load, "i.position IS NOT NULL")].join(", ")}
FROM ${fenced(valued)} v LEFT JOIN ${values} i ON i.position = v.last_open_piece AND v.was_open`;
}

/** The wanted rows, each with the `row_id` of the existing row that lives on as it. A tombstone stays with its start. */
export function matchedSql(load: Load, versions: string, rows: string): string {
  const wanted = wantedSql(load, versions, ["v.row_id AS version_row", "v.restated AS version_restated"]);
  return `SELECT w.*, CASE WHEN w.deleted THEN r.id ELSE w.version_row END AS row_id, w.version_restated AND NOT w.deleted AS restated
FROM (${wanted}) w LEFT JOIN ${rows} r ON w.deleted AND r.key_id = w.key_id AND r.start = w.start AND NOT r.live`;
}

/** The wanted rows that are new or differ. `old_start` is NULL for a new one. */
export function differingSql(load: Load, wanted: string, { rows, keys }: Gathered): string {
  const { roles } = load.target;
  const retimed = anyOf([
    "w.start <> r.start OR w.stop <> r.stop",
    roles.is_current && `r.current <> (w.stop = ${forever(load.target)} AND NOT w.deleted)`,
    roles.is_latest && "r.latest <> w.latest",
    roles.reason_start && "r.reason_start IS DISTINCT FROM w.reason_start",
    roles.reason_end && "r.reason_end IS DISTINCT FROM w.reason_end",
  ]);
  const revalued = anyDiffers(load.valueColumns, staged("w", "v"), staged("r", "v"));
  const differing = `SELECT w.*, r.start AS old_start, r.stop AS old_stop,
  r.id IS NOT NULL AND ${retimed} AS retimed, r.id IS NOT NULL AND ${revalued} AS revalued
FROM ${wanted} w LEFT JOIN ${rows} r ON r.id = w.row_id`;
  return `SELECT * FROM ${fenced(differing)} w JOIN ${keys} k USING (key_id) WHERE old_start IS NULL OR retimed OR revalued`;
}

export function unwantedSql(load: Load, wanted: string, { rows, keys }: Gathered, events: string): string {
  return `SELECT r.key_id, ${keyNames(load.keyColumns, "k").join(", ")}, r.start FROM ${rows} r JOIN ${keys} k USING (key_id)
WHERE r.key_id IN (SELECT key_id FROM ${events}) AND NOT EXISTS (SELECT FROM ${wanted} w WHERE w.row_id = r.id)`;
}
