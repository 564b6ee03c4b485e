/**
 * Claims over rows that are there: the history of each key that may change is worked out anew. One key, which has
 * a and then c, and of which a backfill claims b in February and c in March:
 *
 *              Jan    Feb    Mar    Apr
 *   rows       a--------------------c------    as the target has them
 *   holds             b------c------           each claim, as far as it reaches (reach.ts)
 *   pieces     a     |b     |c     |c          cut wherever either starts or stops
 *   versions   a------b------c-------------    equal neighbours joined
 *   wanted     row 1  new    row 2             each with the row that lives on as it
 *   differing  ends   added  starts sooner     what the steps write
 *   events            a → b  b → c             what the preview shows
 *
 * The boundary in April is gone, so it is remembered: a later backfill must still stop there.
 */

import { allOf, anyOf, ident, qualified } from "../../warehouse/sql.ts";
import { stands } from "../ledger/find-ledger.ts";
import type { RowShape } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import { targetValue } from "../load/source-side.ts";
import { fenced } from "../patch/stage.ts";
import { changeList, nullOf } from "../patch/staged-changes.ts";
import type { KeyMatch } from "../patch/steps.ts";
import { keyNames, rowsOfKeys } from "../patch/steps.ts";
import { anyDiffers, stageAs, staged } from "../table/comparing.ts";
import { flagIsSet, isLive } from "../table/flags.ts";
import { endOf, forever, periodOfIso, startOf } from "../table/periods.ts";
import type { Claims } from "./claims.ts";
import type { Tables } from "./overwrite-pieces.ts";
import { eventsSql, factsSql, piecesSql } from "./overwrite-pieces.ts";
import { overwriteSteps } from "./overwrite-steps.ts";
import type { Planned, Work } from "./planner.ts";
import { stageHolds } from "./reach.ts";
import { wantedSql, withInPlaceValues } from "./wanted-rows.ts";

export async function planOverwrite(work: Work, stated: Claims): Promise<Planned> {
  const { stage, shape } = work;
  const { key, keys } = stated;
  const names = keyNames(shape.keyColumns);
  const table = async (purpose: string, select: string, ...joinedBy: string[]): Promise<string> =>
    (await stage.table(purpose, select, ["key_id", ...joinedBy])).name;

  const claims = await table("claims", `SELECT * FROM ${stated.relation} c`, "id");
  const rows = await table("rows", rowsSql(work, key, keys), "id");
  const { holds, unseen } = await stageHolds(work, stated, claims, rows);
  // A claim that is made anew may start a version, which has the values of that time.
  const values = [...keyNames(shape.keyColumns, "c"), ...shape.storedColumns.map(staged("c", "v"))];
  const made = `SELECT h.id, h.start, c.live, ${values.join(", ")} FROM ${holds} h JOIN ${claims} c ON c.id = h.claim_id`;
  const valued = (await stated.complete?.(made, ["id"])) ?? claims;
  return stage.withoutNestedLoops(async () => {
    const pieces = await table(
      "pieces",
      piecesSql(shape, stated, { claims: valued, rows, holds }),
      "position",
      "row_id",
    );
    const facts = await table("facts", factsSql(shape, { pieces, rows }), "live", "stated");
    const events = await table("events", eventsSql(facts));
    const versions = await table("versions", versionsSql(shape, stated, { facts, pieces, rows, events }));
    const wanted = await table("wanted", matchedSql(shape, { versions, rows }), "row_id");
    const differing = await table(
      "differing",
      differingSql(shape, { wanted, rows, keys }),
      ...names,
      "old_start",
      "retimed",
      "revalued",
    );
    const unwanted = await table("unwanted", unwantedSql(shape, { wanted, rows, keys, events }), ...names);
    // A key whose rows come out as they are was loaded before.
    const written = await table(
      "written",
      `SELECT * FROM ${keys} WHERE key_id IN (SELECT key_id FROM ${differing} UNION ALL SELECT key_id FROM ${unwanted})`,
      ...names,
    );
    const changes = await table("changes", changesSql(work, { events, written, rows, pieces }));
    return {
      key,
      keys: written,
      changes,
      values: differing,
      present: presentSql(shape, { facts, written }),
      traceless: `(SELECT claim_id AS id FROM ${facts} WHERE new_hold AND seamless)`,
      memory:
        unseen || stated.reach === "stated"
          ? await table("memory", memorySql(shape, unseen, { facts, written }))
          : undefined,
      steps: (stamp) => overwriteSteps(shape, stamp, differing, unwanted),
    };
  });
}

/** The keys' rows as they are. `id` rises with time within a key; `stop` is infinity while open. */
function rowsSql({ shape, hasRows }: Work, key: KeyMatch, keys: string): string {
  const { target, keyColumns, storedColumns } = shape;
  const reason = (role: "reason_start" | "reason_end"): string => {
    const column = target.roles[role];
    return `${column ? `t.${ident(column.name)}` : "NULL"}::text AS ${role}`;
  };
  const [start, stop] = [startOf(target, "t"), endOf(target, "t")];
  const columns = [
    `row_number() OVER (ORDER BY c.key_id, ${start}) AS id, c.key_id, ${start} AS start, ${stop} AS stop`,
    `${isLive(target, "t")} AS live, ${flagIsSet(target, "is_current", "t")} AS current, ${flagIsSet(target, "is_latest", "t")} AS latest`,
    reason("reason_start"),
    reason("reason_end"),
    ...stageAs(storedColumns, targetValue("t"), "v"),
  ];
  const nulls = new Map([
    ...Object.values(target.roles).map((column) => [column.name, `NULL::${column.baseType}`] as const),
    ...[...keyColumns, ...storedColumns].map((column) => [column.name, nullOf(column)] as const),
  ]);
  // The target may not exist yet.
  const none = `(SELECT ${[...nulls].map(([name, value]) => `${value} AS ${ident(name)}`).join(", ")} LIMIT 0)`;
  return `SELECT ${columns.join(", ")}
FROM ${rowsOfKeys(target, key, keys, hasRows ? qualified(target.name) : none)} WHERE ${start} < ${stop}`;
}

/**
 * `row_id` is the existing row that lives on as the version. A split row stays with its earliest part, and of merged
 * rows the latest survives. A row with an id stays with its start, and is restated there if need be. `base_id` is the
 * row whose values the version has, if any does.
 */
function versionsSql(
  shape: RowShape,
  { resumes }: Claims,
  { facts, pieces, rows, events }: Pick<Tables, "facts" | "pieces" | "rows" | "events">,
): string {
  const end = forever(shape.target);
  const survivor = `${resumes ? "min" : "max"}(row_id) FILTER (WHERE ${shape.rowsHaveIds ? "head" : "keeps"})`;
  const kept = shape.rowsHaveIds ? "max(row_id) FILTER (WHERE head AND same)" : survivor;
  const grouped = `SELECT key_id, min(start) AS start, max(stop) AS stop, ${survivor} AS row_id,
    coalesce(${kept}, max(row_id) FILTER (WHERE NOT stated)) AS base_id, max(row_id) FILTER (WHERE same) AS split_id,
    min(position) AS first_piece, max(position) FILTER (WHERE ${resumes ? "true" : "open"}) AS last_open_piece,
    lag(max(stop)) OVER time AS previous_stop, lead(min(start)) OVER time AS next_start
  FROM (
    SELECT *, same AND position = min(position) FILTER (WHERE same) OVER (PARTITION BY row_id) AS keeps
    FROM ${facts} WHERE live AND key_id IN (SELECT key_id FROM ${events})
  ) f GROUP BY key_id, version WINDOW time AS (PARTITION BY key_id ORDER BY version)`;
  const own = stageAs(
    shape.storedColumns,
    (column, index) =>
      isUsedAs("own")(column)
        ? `b.v${index + 1}`
        : `CASE WHEN v.base_id IS NULL THEN p.v${index + 1} ELSE b.v${index + 1} END`,
    "v",
  );
  const valued = `SELECT ${["v.*", `v.base_id IS NULL OR b.stop = ${end} OR v.stop = ${end} AS was_open`, ...own].join(", ")}
FROM (${grouped}) v JOIN ${pieces} p ON p.position = v.first_piece LEFT JOIN ${rows} b ON b.id = coalesce(v.base_id, v.split_id)`;
  const columns = [
    "v.key_id, v.start, v.stop, v.row_id, v.previous_stop, v.next_start",
    "v.base_id IS NULL AS restated, coalesce(v.base_id, v.split_id) IS NOT NULL AS split",
    ...withInPlaceValues(shape, "i.position IS NOT NULL"),
  ];
  return `SELECT ${columns.join(", ")}
FROM ${fenced(valued)} v LEFT JOIN ${pieces} i ON i.position = v.last_open_piece AND ${resumes ? "true" : "v.was_open"}`;
}

/** The wanted rows, each with the `row_id` of the existing row that lives on as it. A tombstone stays with its start. */
function matchedSql(shape: RowShape, { versions, rows }: Pick<Tables, "versions" | "rows">): string {
  const wanted = wantedSql(shape, versions, ["v.row_id AS version_row, v.restated AS version_restated, v.split"]);
  return `SELECT w.*, CASE WHEN w.deleted THEN r.id ELSE w.version_row END AS row_id, w.version_restated AND NOT w.deleted AS restated
FROM (${wanted}) w LEFT JOIN ${rows} r ON w.deleted AND r.key_id = w.key_id AND r.start = w.start AND NOT r.live`;
}

/** The wanted rows that are new or differ. `old_start` is NULL for a new one. */
function differingSql(shape: RowShape, { wanted, rows, keys }: Pick<Tables, "wanted" | "rows" | "keys">): string {
  const { roles } = shape.target;
  const retimed = anyOf([
    "w.start <> r.start OR w.stop <> r.stop",
    roles.is_current && `r.current <> (w.stop = ${forever(shape.target)} AND NOT w.deleted)`,
    roles.is_latest && "r.latest <> w.latest",
    roles.reason_start && "r.reason_start IS DISTINCT FROM w.reason_start",
    roles.reason_end && "r.reason_end IS DISTINCT FROM w.reason_end",
  ]);
  const revalued = anyDiffers(shape.valueColumns, staged("w", "v"), staged("r", "v"));
  const differing = `SELECT w.*, r.start AS old_start, r.stop AS old_stop,
  r.id IS NOT NULL AND ${retimed} AS retimed, r.id IS NOT NULL AND ${revalued} AS revalued
FROM ${wanted} w LEFT JOIN ${rows} r ON r.id = w.row_id`;
  return `SELECT * FROM ${fenced(differing)} w JOIN ${keys} k USING (key_id) WHERE old_start IS NULL OR retimed OR revalued`;
}

function unwantedSql(
  shape: RowShape,
  { wanted, rows, keys, events }: Pick<Tables, "wanted" | "rows" | "keys" | "events">,
): string {
  return `SELECT r.key_id, ${keyNames(shape.keyColumns, "k").join(", ")}, r.start FROM ${rows} r JOIN ${keys} k USING (key_id)
WHERE r.key_id IN (SELECT key_id FROM ${events}) AND NOT EXISTS (SELECT FROM ${wanted} w WHERE w.row_id = r.id)`;
}

function changesSql(
  { shape, previewed }: Work,
  { events, written, rows, pieces }: Pick<Tables, "events" | "written" | "rows" | "pieces">,
): string {
  const columns = changeList(
    { keyColumns: shape.keyColumns, valueColumns: shape.valueColumns },
    {
      at: "e.at",
      kind: "e.kind",
      key: staged("k", "k"),
      new: staged("p", "v"),
      old: staged("o", "v"),
      shown: previewed,
    },
  );
  const against = (old: string, which: string): string =>
    `SELECT e.key_id, ${columns}
FROM ${events} e JOIN ${written} k USING (key_id) JOIN ${pieces} p USING (position) LEFT JOIN ${old} WHERE ${which}`;
  return `SELECT row_number() OVER () AS id, * FROM (
${against(`${rows} o ON o.id = e.row_id`, "e.row_id IS NOT NULL")}
UNION ALL
${against(`${pieces} o ON o.position = e.position - 1`, "e.row_id IS NULL")}
) c`;
}

/** The keys whose last piece, the one with no end, comes out other than it is now. */
function presentSql({ target }: RowShape, { facts, written }: Pick<Tables, "facts" | "written">): string {
  return `(SELECT key_id, CASE WHEN NOT live THEN 'deleted' WHEN NOT covered THEN 'inserted' WHEN same THEN 'inplace' ELSE 'updated' END AS kind
    FROM ${facts} JOIN ${written} USING (key_id)
    WHERE stop = ${forever(target)} AND stated AND (live <> covered OR (live AND (NOT same OR overwrites))))`;
}

/** A boundary that is merged away must still stop a later backfill. The ledger sees to that if a load of all keys lay there. */
function memorySql(
  { target, keyColumns }: RowShape,
  unseen: string | undefined,
  { facts, written }: Pick<Tables, "facts" | "written">,
): string {
  const { ledger } = target;
  const loads = `SELECT ${periodOfIso(target, "l ->> 'at'")} FROM ${qualified(ledger.runs)} r, jsonb_array_elements(r.loads) l
    WHERE ${stands(ledger, "r")} AND r.scope IS NULL`;
  // A load without deletes stops a backfill only for keys that are live.
  const unsighted = `CASE WHEN live THEN start NOT IN (${loads}) ELSE start NOT IN (${loads} AND r.with_delete) END`;
  return `SELECT key_id, ${keyNames(keyColumns, "k").join(", ")}, m.at, m.kind, m.since, NULL::timestamptz AS exact, NULL::text[] AS rank
FROM (
  SELECT key_id, start AS at, 'boundary' AS kind, NULL::${target.period.type} AS since FROM ${facts}
  WHERE ${allOf(["seam AND seamless", unseen && "was_stated AND NOT stated", ledger.lastLoad && unsighted])}
  ${unseen ? `UNION ALL ${unseen}` : ""}
) m JOIN ${written} k USING (key_id)`;
}
