/**
 * What becomes of each row of a damaged key. At each time the row with the latest start wins, so wherever a single row
 * held, the answer stays as it was:
 *
 *   rows      a  |--------------------->      b  |----|      b  |----|      c  |      (empty)
 *   after     a  |----|   b  |----|   a  |--->
 */

import { foreignKeysTo } from "../../../warehouse/catalog/foreign-keys.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { allOf, anyOf, arrayLiteral, ident, qualified } from "../../../warehouse/sql.ts";
import { isUsedAs } from "../../load/load.ts";
import { type KeyMatch, keyMatchFor, keyNames, rowsOfKeys } from "../../patch/steps.ts";
import { faultKinds } from "../../read/check.ts";
import {
  futureFrom,
  judgedColumns,
  judgedRoles,
  neighbourColumns,
  neighboursSql,
  observations,
} from "../../read/check-sql.ts";
import { anyDiffers, comparableList, named, type Side, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, forever, startOf } from "../../table/periods.ts";
import type { History } from "../../table/target.ts";
import type { Mending } from "../mending.ts";
import { markOf, startOrEarliest, valuesSaid, variantOf, wholeRow } from "./disputes.ts";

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
   *   twin                   its start does not tell it, and its exact copies, from the key's other rows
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
  const { name: keys } = await stage.table("damaged", damagedSql(history, rules), ["key_id", ...keyNames(keyColumns)]);
  stage.progress("Working out the repairs");
  const key = await keyMatchFor(stage.db, keyColumns, keys);
  const select = await rowsSql(work, rowsOfKeys(history, key, keys), rules);
  const { name: rows } = await stage.table("rows", judgedSql(work, select, rules), ["id", "key_id", "gone"]);
  return stage.withoutNestedLoops(async () => {
    const wantedRows = wantedSql(work, piecesSql(work, rows), rules);
    const { name: wanted } = await stage.table("wanted", wantedRows, ["id", "key_id", "why", "resumed"]);
    // A row that is needed is never merged, so it goes only if it is `gone` already.
    const obstacles = [
      `SELECT key_id, why FROM (SELECT key_id, CASE WHEN disputed THEN 'disputed_start' WHEN ${rules.dropFuture ? "false" : "future"} THEN 'future_row'
    WHEN needed AND gone IS NOT NULL THEN 'referenced_row' END AS why FROM ${rows}) r WHERE why IS NOT NULL`,
      `SELECT key_id, 'unmerged' FROM ${wanted} WHERE repeats`,
    ];
    const { name: left } = await stage.table(
      "obstacles",
      `SELECT DISTINCT ON (key_id) k.*, why FROM (${obstacles.join(" UNION ALL ")}) o JOIN ${keys} k USING (key_id) ORDER BY key_id, why`,
      ["key_id"],
    );
    const { name: fates } = await stage.table("fates", fatesSql(work, { rows, wanted, left }), [
      "key_id",
      "why",
      "start",
      "old_start",
      ...keyNames(keyColumns),
    ]);
    return { key, fates, left, rows };
  });
}

/** The keys with a fault, or with versions to merge. */
function damagedSql(history: History, { mergeBy }: RepairRules): string {
  const { keyColumns } = history;
  const conditions = observations(history);
  const next: Side = (column, index) => `lead(${named("t")(column, index)}) OVER w`;
  const changes = mergeBy ? [`${anyDiffers(mergeBy, named("t"), next)} AS changes`] : [];
  const merges = mergeBy && "n.next_start = n.stop AND n.live = n.stays_live AND NOT (n.live AND n.changes)";
  return `SELECT row_number() OVER () AS key_id, * FROM (SELECT DISTINCT ON (${comparableList(keyColumns, staged("n", "k"))})
  ${keyNames(keyColumns, "n").join(", ")} FROM ${neighboursSql(history, changes)} n
  WHERE ${anyOf([...faultKinds.map((fault) => conditions[fault]), merges])}) k`;
}

/**
 * The damaged keys' rows, numbered so that of those which agree the best to keep is first. `variant` is the same for
 * the rows of one start that agree, and `state` for the rows of one key that may be merged.
 */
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
  const stop = `CASE WHEN ${end} > ${ahead} THEN ${forever(history)} ELSE ${end} END`;
  const whole = wholeRow(history);
  const picked = rules.keep.length > 0 ? `${markOf(whole)} = ANY (${arrayLiteral(rules.keep)}::text[])` : "false";
  const agreeing = ["c.key_id", start, ...valuesSaid(history, shape.valueColumns)].join(", ");
  const columns = [
    `row_number() OVER same AS id, c.key_id, ${startOf(history, "t")} AS old_start, ${start} AS start, ${end} AS old_stop, ${stop} AS stop`,
    `${isLive(history, "t")} AS live, ${needed} AS needed, ${picked} AS picked`,
    `count(*) OVER same AS copies, dense_rank() OVER (ORDER BY ${agreeing}) AS variant`,
    `${rules.mergeBy ? variantOf(history, rules.mergeBy, "c.key_id") : "0"} AS state`,
    `greatest(${start}, nullif(${end}, ${forever(history)})) > ${ahead} AS future`,
    `CASE WHEN ${end} <= ${start} THEN 'empty' WHEN ${start} > ${ahead} THEN 'future' END AS void`,
    ...judgedColumns(history),
    ...keyNames(history.keyColumns, "c"),
    `${whole} AS whole`,
  ];
  return `SELECT ${columns.join(",\n  ")}
FROM ${[from, ...references.map(({ join }) => join)].join(" ")}
WINDOW same AS (ORDER BY ${agreeing}, ${needed} DESC, ${picked} DESC, ${stop} DESC, ${whole} RANGE CURRENT ROW)`;
}

/** Of each start one row stays, for as long as any that agrees with it `lasts`. The others are `gone`. */
function judgedSql({ history }: Mending, rows: string, { keep }: RepairRules): string {
  const picks = (group: string): string => `bool_or(picked AND void IS NULL) OVER (PARTITION BY ${group})`;
  const fit = keep.length > 0 ? `${picks("variant")} = ${picks("key_id, start")}` : "true";
  const followsVersion = history.roles.is_deleted
    ? "bool_or(live AND fit) OVER (PARTITION BY key_id ORDER BY start)"
    : "true";
  return `SELECT max(stop) FILTER (WHERE fit) OVER twins AS lasts,
  min(variant) FILTER (WHERE fit) OVER twins <> max(variant) FILTER (WHERE fit) OVER twins AS disputed,
  old_start IS NULL OR count(*) OVER twins > copies AS twin,
  CASE WHEN NOT fit THEN coalesce(void, 'unpicked') WHEN id > min(id) FILTER (WHERE fit) OVER twins THEN 'copy'
    WHEN NOT ${followsVersion} THEN 'tombstone' END AS gone, *
FROM (SELECT void IS NULL AND ${fit} AS fit, * FROM (${rows}) r) r
WINDOW twins AS (ORDER BY key_id, start RANGE CURRENT ROW)`;
}

/** Each version up to the next start, and again in each later gap that it outlasts. */
function piecesSql({ history }: Mending, rows: string): string {
  const kept = ["id", "key_id", "live", "state", "old_start", "old_stop", ...judgedRoles(history)];
  return `WITH v AS (
  SELECT ${kept.join(", ")}, start, lasts AS stop, needed, lead(start, 1, ${forever(history)}) OVER (PARTITION BY key_id ORDER BY start) AS next_start
  FROM ${rows} WHERE gone IS NULL
)
SELECT ${kept.join(", ")}, start, least(stop, next_start) AS stop, needed, false AS resumed FROM v
UNION ALL SELECT * FROM (
  SELECT ${kept.map((name) => `long.${name}`).join(", ")},
    greatest(gap.stop, max(long.stop) OVER later) AS start, least(long.stop, gap.next_start) AS stop, false, true
  FROM v gap JOIN v long USING (key_id)
  WHERE gap.stop < gap.next_start AND long.stop > long.next_start AND long.start < gap.start AND long.stop > gap.stop
  WINDOW later AS (PARTITION BY gap.id ORDER BY long.start DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
) p WHERE start < stop`;
}

/** The pieces that stay, each with the last that is merged into it. One that still `repeats` the one before is needed. */
function mergedSql(pieces: string, { mergeBy }: RepairRules): string {
  if (!mergeBy) return `SELECT *, stop AS last_stop, id AS last_id, false AS repeats FROM (${pieces}) p`;
  const inOrder = "WINDOW w AS (PARTITION BY key_id ORDER BY start)";
  return `SELECT * FROM (
  SELECT *, CASE WHEN goes_on THEN lead(stop) OVER w ELSE stop END AS last_stop, CASE WHEN goes_on THEN lead(id) OVER w ELSE id END AS last_id
  FROM (
    SELECT *, (lag(stop) OVER w = start AND lag(state) OVER w = state) IS TRUE AS repeats,
      (lead(start) OVER w = stop AND lead(state) OVER w = state AND NOT lead(needed) OVER w) IS TRUE AS goes_on
    FROM (${pieces}) p ${inOrder}
  ) p WHERE needed OR NOT repeats OR NOT goes_on ${inOrder}
) p WHERE needed OR NOT repeats`;
}

/** The rows as they are to be. A row whose period stays is only touched where `check` would object to it. */
function wantedSql({ history }: Mending, pieces: string, rules: RepairRules): string {
  const { wrong_flag, wrong_reason } = observations(history);
  const columns = [
    "id, key_id, last_id, resumed, repeats, start, last_stop AS stop, live, old_start, old_stop",
    "lag(old_stop) OVER w AS old_reached",
    ...judgedRoles(history),
    ...neighbourColumns(history, "start", "last_stop", "live"),
  ];
  const newlyContinues =
    history.roles.reason_start &&
    "n.live AND n.reached = n.start AND n.old_reached <> n.start AND n.reason_start::text = 'I' AND n.was_live";
  return `SELECT id, key_id, nullif(last_id, id) AS last_id, resumed, repeats, start, stop, old_stop, next_start IS NULL AS latest,
  CASE WHEN NOT live THEN NULL WHEN reached = start AND was_live THEN 'U' ELSE 'I' END AS reason_start,
  CASE WHEN NOT live OR stop = ${forever(history)} THEN NULL WHEN next_start = stop AND stays_live THEN 'U' ELSE 'D' END AS reason_end,
  CASE WHEN resumed THEN 'resumed' WHEN old_start IS NULL THEN 'start' WHEN stop < old_stop THEN 'shortened'
    WHEN stop > old_stop THEN 'lengthened' WHEN ${anyOf([wrong_flag, wrong_reason, newlyContinues, "last_id <> id"])} THEN 'flags' END AS why
FROM (
  SELECT ${columns.join(", ")} FROM (${mergedSql(pieces, rules)}) p
  WINDOW w AS (PARTITION BY key_id ORDER BY start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
) n`;
}

/**
 * Exact copies can only be removed together, so the one that stays is rewritten. So is a row that takes the end that
 * another gives up, which a unique index on the end would not allow within one statement.
 */
function fatesSql(
  { history, shape }: Mending,
  { rows, wanted, left }: Record<"rows" | "wanted" | "left", string>,
): string {
  const takers = `SELECT DISTINCT w.id FROM ${wanted} w JOIN ${wanted} giver USING (key_id)
  WHERE w.why IS NOT NULL AND giver.why IS NOT NULL AND NOT giver.resumed AND giver.old_stop = w.stop AND giver.id <> w.id`;
  // Only in-place values come from the last of the rows that are merged.
  const last = shape.valueColumns.some(isUsedAs("inplace")) && `LEFT JOIN ${rows} z ON z.id = w.last_id`;
  const beside = (
    which: string,
  ): string => `SELECT CASE WHEN w.id IS NULL THEN coalesce(r.gone, 'merged') ELSE w.why END AS why,
    r.key_id, r.old_start, r.old_stop, coalesce(w.start, r.start) AS start, w.stop, r.live, w.latest, r.twin,
    w.resumed IS FALSE AND (r.copies > 1 OR taker.id IS NOT NULL AND NOT r.needed) AS rewritten, r.copies, w.reason_start, w.reason_end,
    ${keyNames(history.keyColumns, "r").join(", ")}, r.whole${last ? ", z.whole AS last_whole" : ""}
  FROM ${rows} r LEFT JOIN ${wanted} w ON w.id = r.id AND ${which} LEFT JOIN takers taker ON taker.id = r.id ${last || ""}`;
  return `WITH takers AS (${takers})
SELECT row_number() OVER () AS id, * FROM (
  ${beside("NOT w.resumed")}
  UNION ALL ${beside("w.resumed")} WHERE w.resumed
) f WHERE (why IS NOT NULL OR copies > 1) AND NOT EXISTS (SELECT FROM ${left} l WHERE l.key_id = f.key_id AND l.why <> 'unmerged')`;
}
