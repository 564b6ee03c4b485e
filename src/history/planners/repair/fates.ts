/**
 * What becomes of each row of a damaged key. At each time the row with the latest start wins, so wherever a single row
 * held, the answer stays as it was:
 *
 *   rows      a  |--------------------->      b  |----|      b  |----|      c  |      (empty)
 *   after     a  |----|   b  |----|   a  |--->
 */

import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { foreignKeysTo } from "../../../warehouse/catalog/foreign-keys.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { allOf, anyOf, arrayLiteral, ident, qualified } from "../../../warehouse/sql.ts";
import { rowsOfKeys } from "../../patch/key-states.ts";
import { type KeyMatch, keyMatchFor, keyNames } from "../../patch/steps.ts";
import { faultKinds } from "../../read/check.ts";
import {
  futureFrom,
  judgedColumns,
  judgedRoles,
  neighbourColumns,
  neighboursSql,
  observations,
} from "../../read/check-sql.ts";
import { comparableList, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, forever, startOf } from "../../table/periods.ts";
import type { Mending } from "../mending.ts";
import { markOf, startOrEarliest, variantOf, wholeRow } from "./disputes.ts";

export interface RepairRules {
  /** Join neighbours that are equal in these columns. */
  readonly mergeBy?: readonly Column[];
  /** The marks of the rows that a person has picked. */
  readonly keep: readonly string[];
  readonly dropFuture: boolean;
}

export type Removal = "copy" | "unpicked" | "empty" | "future" | "tombstone" | "merged";
export type Mended = "start" | "shortened" | "lengthened" | "flags" | "resumed";
/** Why a key is left as it is; with `unmerged`, only a row that is needed is. */
export type Obstacle = "disputed_start" | "future_row" | "referenced_row" | "unmerged";

export interface Fates {
  readonly key: KeyMatch;
  /**
   * A table with a row for each row that is removed, mended or added, and for each that has an exact copy among those:
   *
   *   key_id, k1 …, why      a Removal, a Mended, or NULL for a row that stays as it is
   *   whole, last_whole      the row as it is, and the last row that is merged into it
   *   old_start, old_stop    its period as it is
   *   start, stop, live, latest, reason_start, reason_end      what it is to be; `stop` is NULL if it is removed
   *   twin                   its start does not tell it from the key's other rows
   *   rewritten              it stays, but by being removed and added again
   */
  readonly fates: string;
  /** A table of `key_id`, k1 … and an Obstacle `why`. */
  readonly left: string;
  /** A table of the damaged keys' rows: each `whole`, and `picked` where its mark was given. */
  readonly rows: string;
}

export async function stageFates(work: Mending, rules: RepairRules): Promise<Fates> {
  const { stage, history } = work;
  const { keyColumns } = history;
  const conditions = observations(history);
  const concerned = anyOf([...faultKinds.map((fault) => conditions[fault]), rules.mergeBy && conditions.touching]);
  const { name: keys } = await stage.table(
    "damaged",
    `SELECT row_number() OVER () AS key_id, * FROM (SELECT DISTINCT ON (${comparableList(keyColumns, staged("n", "k"))})
  ${keyNames(keyColumns, "n").join(", ")} FROM ${neighboursSql(history)} n WHERE ${concerned}) k`,
    ["key_id", ...keyNames(keyColumns)],
  );
  stage.progress("Working out the repairs");
  const key = await keyMatchFor(stage.db, keyColumns, keys);
  const select = await rowsSql(work, rowsOfKeys(history, key, keys), rules);
  const { name: rows } = await stage.table("rows", select, ["id", "key_id"]);
  return stage.withoutNestedLoops(async () => {
    const { name: versions } = await stage.table("versions", versionsSql(rows), ["id", "key_id", "gone"]);
    const { name: pieces } = await stage.table("pieces", piecesSql(work, versions, rules), ["id", "key_id"]);
    const { name: wanted } = await stage.table("wanted", wantedSql(work, rows, pieces), ["id", "key_id"]);
    const removals = `SELECT r.id, r.key_id, r.needed, coalesce(r.gone, v.gone, 'merged') AS why
FROM ${rows} r LEFT JOIN ${versions} v USING (id) WHERE NOT EXISTS (SELECT FROM ${wanted} w WHERE w.id = r.id AND NOT w.resumed)`;
    const { name: removed } = await stage.table("removed", removals, ["id", "key_id"]);
    const obstacles = [
      `SELECT key_id, 'disputed_start' AS why FROM ${versions} WHERE disputed`,
      `SELECT key_id, 'referenced_row' FROM ${removed} WHERE needed`,
      `SELECT key_id, 'unmerged' FROM ${pieces} WHERE repeats AND needed`,
      ...(rules.dropFuture ? [] : [`SELECT key_id, 'future_row' FROM ${rows} WHERE future`]),
    ];
    const { name: left } = await stage.table(
      "obstacles",
      `SELECT DISTINCT ON (key_id) k.*, why FROM (${obstacles.join(" UNION ALL ")}) o JOIN ${keys} k USING (key_id) ORDER BY key_id, why`,
      ["key_id"],
    );
    const { name: fates } = await stage.table("fates", fatesSql(work, { keys, rows, wanted, removed, left }), [
      "key_id",
      "why",
      "start",
      "old_start",
      ...keyNames(keyColumns),
    ]);
    return { key, fates, left, rows };
  });
}

/** The damaged keys' rows. `variant` is the same for those that agree, and `state` for those that may be merged. */
async function rowsSql({ stage, history, shape }: Mending, from: string, rules: RepairRules): Promise<string> {
  const foreignKeys = await foreignKeysTo(stage.db, history.table.oid);
  // Grouped, so that the referring table is read once and not for each row.
  const references = foreignKeys.flatMap((foreign, index) => {
    const columns = foreign.pairs.map(([own]) => ident(own));
    const refers = foreign.pairs.map(([own, other]) => `f${index}.${ident(own)} = t.${ident(other)}`);
    const join = `LEFT JOIN (SELECT DISTINCT ${columns.join(", ")} FROM ${qualified(foreign)}) f${index} ON ${allOf(refers)}`;
    return foreign.readable ? [{ join, holds: `num_nonnulls(f${index}.${columns[0]}) = 1` }] : [];
  });
  const needed = references.length < foreignKeys.length ? "true" : anyOf(references.map(({ holds }) => holds));
  const [start, end, ahead] = [startOrEarliest(history), endOf(history, "t"), futureFrom(history)];
  const sameState = rules.mergeBy && namesOf(rules.mergeBy).length < shape.valueColumns.length;
  const columns = [
    `c.key_id, ${startOf(history, "t")} AS old_start, ${start} AS start, ${end} AS old_stop, ${isLive(history, "t")} AS live`,
    `${needed} AS needed, ${wholeRow(history)} AS whole, ${variantOf(history, shape.valueColumns, "c.key_id")} AS variant`,
    ...(sameState ? [`${variantOf(history, rules.mergeBy ?? [], "c.key_id")} AS state`] : []),
    ...judgedColumns(history),
  ];
  const picked = rules.keep.length > 0 ? `${markOf("whole")} = ANY (${arrayLiteral(rules.keep)}::text[])` : "false";
  return `SELECT row_number() OVER same AS id, *, ${sameState ? "" : "variant AS state, "}${picked} AS picked,
  CASE WHEN old_stop > ${ahead} THEN ${forever(history)} ELSE old_stop END AS stop,
  greatest(start, nullif(old_stop, ${forever(history)})) > ${ahead} AS future,
  CASE WHEN old_stop <= start THEN 'empty' WHEN start > ${ahead} THEN 'future' END AS gone,
  old_start IS NULL OR count(*) OVER (PARTITION BY key_id, start) > 1 AS twin,
  count(*) OVER (same RANGE CURRENT ROW) > 1 AS copied
FROM (SELECT ${columns.join(",\n  ")}
  FROM ${[from, ...references.map(({ join }) => join)].join(" ")}) r
WINDOW same AS (ORDER BY key_id, start, whole)`;
}

/** Of each start one row stays, for as long as any that agrees with it lasted. */
function versionsSql(rows: string): string {
  return `SELECT id, key_id, start, stop, live, state, needed, disputed,
  coalesce(gone, CASE WHEN NOT bool_or(live AND gone IS NULL) OVER (PARTITION BY key_id ORDER BY start) THEN 'tombstone' END) AS gone
FROM (
  SELECT id, key_id, start, live, state, needed, max(stop) FILTER (WHERE fit) OVER twins AS stop,
    min(variant) FILTER (WHERE fit) OVER twins <> max(variant) FILTER (WHERE fit) OVER twins AS disputed,
    CASE WHEN NOT fit THEN 'unpicked'
      WHEN row_number() OVER (twins ORDER BY fit DESC, needed DESC, picked DESC, stop DESC, id) > 1 THEN 'copy' END AS gone
  FROM (
    SELECT id, key_id, start, stop, live, variant, state, needed, picked,
      bool_or(picked) OVER (PARTITION BY key_id, start, variant) = bool_or(picked) OVER (PARTITION BY key_id, start) AS fit
    FROM ${rows} WHERE gone IS NULL
  ) r WINDOW twins AS (PARTITION BY key_id, start)
) v`;
}

/** Each version up to the next start, and again in each later gap that it outlasts. One that `repeats` could be merged. */
function piecesSql({ history }: Mending, versions: string, { mergeBy }: RepairRules): string {
  const repeats = mergeBy ? "(lag(stop) OVER w = start AND lag(state) OVER w = state) IS TRUE" : "false";
  return `WITH v AS (
  SELECT *, lead(start, 1, ${forever(history)}) OVER (PARTITION BY key_id ORDER BY start) AS next_start FROM ${versions} WHERE gone IS NULL
), pieces AS (
  SELECT id, key_id, start, least(stop, next_start) AS stop, live, state, needed, false AS resumed FROM v
  UNION ALL
  SELECT long.id, key_id, greatest(gap.stop, max(long.stop) OVER later), least(long.stop, gap.next_start), long.live, long.state, false, true
  FROM v gap JOIN v long USING (key_id)
  WHERE gap.stop < gap.next_start AND long.stop > long.next_start AND long.start < gap.start AND long.stop > gap.stop
  WINDOW later AS (PARTITION BY gap.id ORDER BY long.start DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)
SELECT *, ${repeats} AS repeats FROM pieces WHERE start < stop WINDOW w AS (PARTITION BY key_id ORDER BY start)`;
}

/** The rows as they are to be. A row whose period stays is only touched where `check` would object to it. */
function wantedSql({ history }: Mending, rows: string, pieces: string): string {
  const { wrong_flag, wrong_reason } = observations(history);
  const merged = `SELECT *, lead(stop, length - 1) OVER w AS last_stop, lead(id, length - 1) OVER w AS last_id FROM (
    SELECT *, count(*) OVER (PARTITION BY key_id, island)::int AS length FROM (
      SELECT *, count(*) FILTER (WHERE needed OR NOT repeats) OVER (PARTITION BY key_id ORDER BY start) AS island FROM ${pieces}
    ) p
  ) p WINDOW w AS (PARTITION BY key_id ORDER BY start)`;
  const columns = [
    "p.id, p.key_id, p.last_id, p.resumed, p.start, p.last_stop AS stop, p.live, r.old_start, r.old_stop",
    "lag(r.old_stop) OVER w AS old_reached",
    ...judgedRoles(history).map((role) => `r.${role}`),
    ...neighbourColumns(history, "p.start", "p.last_stop", "p.live"),
  ];
  const newlyContinues =
    history.roles.reason_start &&
    "n.live AND n.reached = n.start AND n.old_reached <> n.start AND n.reason_start::text = 'I' AND n.was_live";
  return `SELECT id, key_id, last_id, resumed, start, stop, next_start IS NULL AS latest,
  CASE WHEN NOT live THEN NULL WHEN reached = start AND was_live THEN 'U' ELSE 'I' END AS reason_start,
  CASE WHEN NOT live OR stop = ${forever(history)} THEN NULL WHEN next_start = stop AND stays_live THEN 'U' ELSE 'D' END AS reason_end,
  CASE WHEN resumed THEN 'resumed' WHEN old_start IS NULL THEN 'start' WHEN stop < old_stop THEN 'shortened'
    WHEN stop > old_stop THEN 'lengthened' WHEN ${anyOf([wrong_flag, wrong_reason, newlyContinues, "last_id <> id"])} THEN 'flags' END AS why
FROM (
  SELECT ${columns.join(", ")} FROM (${merged}) p JOIN ${rows} r USING (id) WHERE p.needed OR NOT p.repeats
  WINDOW w AS (PARTITION BY p.key_id ORDER BY p.start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
) n`;
}

/**
 * Exact copies can only be removed together, so the one that stays is rewritten. So is a row that takes the end that
 * another gives up, which a unique index on the end would not allow within one statement.
 */
function fatesSql(
  { history }: Mending,
  tables: Record<"keys" | "rows" | "wanted" | "removed" | "left", string>,
): string {
  const { keys, rows, wanted, removed, left } = tables;
  const takers = `SELECT DISTINCT w.id FROM ${wanted} w JOIN ${rows} r USING (key_id) JOIN ${wanted} giver ON giver.id = r.id
  WHERE w.why IS NOT NULL AND giver.why IS NOT NULL AND NOT giver.resumed AND r.old_stop = w.stop AND r.id <> w.id`;
  return `SELECT row_number() OVER () AS id, f.key_id, ${keyNames(history.keyColumns, "k").join(", ")}, f.why, r.whole, z.whole AS last_whole,
  r.old_start, r.old_stop, coalesce(f.start, r.start) AS start, f.stop, r.live, f.latest, f.reason_start, f.reason_end, r.twin,
  f.resumed IS FALSE AND (r.copied OR taker.id IS NOT NULL AND NOT r.needed) AS rewritten
FROM (
  SELECT id, key_id, why, nullif(last_id, id) AS last_id, resumed, start, stop, latest, reason_start, reason_end FROM ${wanted}
  UNION ALL SELECT id, key_id, why, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM ${removed}
) f JOIN ${rows} r USING (id) JOIN ${keys} k ON k.key_id = f.key_id LEFT JOIN ${rows} z ON z.id = f.last_id
LEFT JOIN (${takers}) taker ON taker.id = f.id
WHERE (f.why IS NOT NULL OR r.copied) AND NOT EXISTS (SELECT FROM ${left} l WHERE l.key_id = f.key_id AND l.why <> 'unmerged')`;
}
