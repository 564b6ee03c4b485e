/** The one pass over source and target. Only the keys that differ are staged. */

import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { allOf, anyOf, ident } from "../../warehouse/sql.ts";
import { conversion } from "../load/conversion.ts";
import { isReadAs, type Load, type LoadColumn } from "../load/load.ts";
import { onlySnapshot, stopOf } from "../load/schedule.ts";
import { targetInScope } from "../load/scope.ts";
import { sourceSide, sparedSide, targetValue } from "../load/source-side.ts";
import { fenced, type Stage } from "../patch/stage.ts";
import { changeList, numbered } from "../patch/staged-changes.ts";
import { type KeyMatch, keyNames, matchKey } from "../patch/steps.ts";
import { anyDiffers, comparableList, either, named, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { covers, endOf, periodLiteral, startOf, storedEndOf } from "../table/periods.ts";
import { type Counting, chooseCounting, countMatches, type Found, lacksFew } from "./count-matches.ts";
import { ALL_KEYS, type KeyShare, keyShares } from "./key-shares.ts";
import type { Planning } from "./planner.ts";
import { notBeforeKnownSql, ownTime, timeOfChange } from "./row-times.ts";
import { closingRoles } from "./row-values.ts";

export interface Compared {
  /** Staged changes against the version that covers the load's time, with that version's start as `old_start`. With `updated_at`, `by_load` marks those that take the load's time. */
  readonly table: string;
  readonly key: KeyMatch;
  readonly sourceRows: number;
  readonly hasDuplicates: boolean;
}

/**
 * Joins by plain equality first. A key that holds NULL matches nothing that way, so it is staged and seen, and only
 * then is the pass made again with the slower NULL-safe join.
 */
export async function comparePass(
  planning: Planning,
  purpose: string,
  nullable: readonly string[] = [],
): Promise<Compared> {
  const { stage, load, schedule, hasRows } = planning;
  const key = { columns: load.keyColumns, nullable };
  const proven = nullable.length === 0 && hasProvenKey(load);
  if (!hasRows) {
    const { name, count } = await stage.table(purpose, numbered(firstLoadSql(planning)));
    return { table: name, key, sourceRows: count, hasDuplicates: !proven && (await insertsRepeat(stage, name, key)) };
  }
  if (await lacksFew(planning)) {
    const compared = await comparePass({ ...planning, load: { ...load, withDelete: true } }, purpose);
    await stage.run(`DELETE FROM ${compared.table} WHERE kind = 'deleted'`);
    return compared;
  }
  const counting = await chooseCounting(planning, proven, nullable.length > 0);
  const countsSource = counting.by === "source";
  // A sequence cannot be used by a parallel worker, and the server shares out a left join by itself.
  const whole = counting.by === "sequences" || !needsAbsent(planning, counting);
  const { shares, settings } = whole ? ALL_KEYS : await keyShares(planning, schedule.survey.live);
  const select = joinSql(planning, { key, counting, shares });
  const { name: table } = await stage.withSettings(settings, () =>
    stage.table(purpose, select, ["key_id", "kind", ...keyNames(key.columns)]),
  );
  const nulls = keyNames(key.columns).map((name) => `bool_or(num_nulls(${name}) = 1 AND kind IS NOT NULL)`);
  const found = await stage.db.one<Found & { nulls: (boolean | null)[] }>(
    `SELECT count(*) FILTER (WHERE kind = 'inserted') AS inserted, count(*) FILTER (WHERE kind = 'deleted') AS deleted,
       count(*) FILTER (WHERE kind IN ('updated', 'inplace')) AS matched, ARRAY[${nulls.join(", ")}] AS nulls,
       ${countsSource ? "max(source_rows)" : "NULL"} AS "sourceRows"
     FROM ${table}`,
  );
  const { matches, matchedRows } = await countMatches(planning, counting, found);
  if (countsSource && found.inserted + found.deleted + found.matched === 0) await stage.run(`DELETE FROM ${table}`);
  const withNulls = namesOf(key.columns).filter((name, index) => found.nulls[index] || nullable.includes(name));
  if (withNulls.length > nullable.length) {
    await stage.run(`DROP TABLE ${table}`);
    return comparePass(planning, purpose, withNulls);
  }
  const spared = sparedSide(load, planning.convert);
  if (spared) {
    const same = matchKey(key, staged("c", "k"), staged("s", "k"));
    await stage.run(`DELETE FROM ${table} c WHERE kind = 'deleted' AND EXISTS (SELECT FROM ${spared} s WHERE ${same})`);
  }
  if (load.rowTime) await stage.run(notBeforeKnownSql(planning, key, table));
  return {
    table,
    key,
    sourceRows: matches + found.inserted,
    hasDuplicates: matches > matchedRows || (!proven && found.inserted > 1 && (await insertsRepeat(stage, table, key))),
  };
}

/** An index says nothing once a conversion or another collation can make two of its values equal. */
function hasProvenKey({ source, keyColumns }: Load): boolean {
  const keepsApart = (column: LoadColumn): boolean =>
    column.source !== undefined &&
    column.source.collation === column.collation &&
    (column.source.type === column.type || (column.category === "N" && !conversion(column.source, column, "").loses));
  const safe = keyColumns.filter(keepsApart).map((column) => column.source?.name);
  return source.uniqueKeys.some((key) => key.proven && key.columns.every((name) => safe.includes(name)));
}

async function insertsRepeat(stage: Stage, table: string, key: KeyMatch): Promise<boolean> {
  const { rowCount } = await stage.db.query(
    `SELECT FROM ${table} c WHERE kind = 'inserted'
     GROUP BY ${comparableList(key.columns, staged("c", "k"))} HAVING count(*) > 1 LIMIT 1`,
  );
  return rowCount > 0;
}

/** The statement that compares source and target, and gives the keys that differ in the one form of changes. */

export interface Join {
  readonly key: KeyMatch;
  /** By source, each row gets the count as `source_rows`, and one row of NULLs is given if no key differs. */
  readonly counting: Counting;
  /** Each is joined by itself, so that the server can give them to different processes. */
  readonly shares: readonly KeyShare[];
}

export function firstLoadSql(planning: Planning): string {
  const { load, source } = planning;
  const time = ownTime(planning, "s.timed", "true");
  const parts = { at: time.at, kind: "'inserted'", key: staged("s", "k"), new: staged("s", "v"), shown: false };
  return `SELECT ${[changeList(load, parts), ...time.marks].join(", ")} FROM ${source} s`;
}

function joinSql(planning: Planning, join: Join): string {
  const compared = fenced(join.shares.map((share) => shareSql(planning, join, share)).join("\nUNION ALL\n"));
  const counted = `(SELECT count(*) AS source_rows FROM ${planning.source} s) n LEFT JOIN ${compared} c ON true`;
  return numbered(`SELECT * FROM ${join.counting.by === "source" ? counted : `${compared} c`}`);
}

function shareSql(planning: Planning, { key, counting }: Join, share: KeyShare): string {
  const { load, schedule, source, previewed } = planning;
  const { target, keyColumns, valueColumns } = load;
  const snapshot = onlySnapshot(schedule);
  const { interval } = snapshot;
  const [fresh, old, start] = [staged("s", "v"), targetValue("t"), startOf(target, "t")];
  const differ = (use: LoadColumn["use"]): string => anyDiffers(valueColumns, fresh, old, isReadAs(use));
  // A key column shows a missing source row where it can: a column of its own costs a fifth of the join's time.
  const neverNull = keyNames(keyColumns).find((_, index) => !key.nullable.includes(String(keyColumns[index]?.name)));
  const gone = `s.${neverNull ?? "present"} IS NOT DISTINCT FROM NULL AND ${start} IS NOT NULL`;
  const drop = (counter: "same" | "gone"): string =>
    counting.by === "sequences" ? `nextval('${counting[counter]}') < 0` : "false";
  const changed = anyOf([
    `${start} IS NULL`,
    differ("data"),
    interval.until === null && differ("inplace"),
    // To overwrite, an equal version that ends before the interval does is not enough.
    !schedule.plain && interval.bound !== "next" && `${endOf(target, "t")} < ${stopOf(target, snapshot)}`,
    drop("same"),
  ]);
  const kind = `CASE WHEN ${gone} THEN 'deleted' WHEN ${start} IS NULL THEN 'inserted'
    WHEN ${differ("data")} THEN 'updated' ELSE 'inplace' END`;
  const marks = statedDeletes(planning);
  // A key that holds NULL cannot meet its mark either, so it is staged to bring about the NULL-safe pass.
  const plain = namesOf(keyColumns).filter((name) => !key.nullable.includes(name));
  const unmatchable = plain.length > 0 && `num_nulls(${plain.map((name) => `t.${ident(name)}`).join(", ")}) > 0`;
  const time = timeOfChange(planning, gone, marks !== undefined);
  const placed = keepsPlaces(planning);
  const columns = [
    changeList(load, {
      at: time.at,
      kind,
      key: either(staged("s", "k"), named("t")),
      // A tombstone repeats the last values.
      new: target.roles.is_deleted
        ? (column, index) => `CASE WHEN ${gone} THEN ${old(column, index)} ELSE ${fresh(column, index)} END`
        : fresh,
      old,
      shown: previewed,
    }),
    `${start} AS old_start`,
    ...(schedule.plain ? closingRoles(target) : []).map(({ role, name }) => `t.${ident(name)} AS old_${role}`),
    ...(placed ? ["t.ctid AS old_place"] : []),
    ...time.marks,
  ];
  const covering = allOf([coveringSql(planning), isLive(target, "t"), share.target]);
  return `SELECT ${columns.join(",\n  ")}
FROM (SELECT s.*${neverNull ? "" : ", true AS present"} FROM ${source} s WHERE ${share.source}) s
${needsAbsent(planning, counting) ? "FULL" : "LEFT"} JOIN (SELECT ${placed ? "ctid, " : ""}* FROM ${targetInScope(load)} t WHERE ${covering}) t ON ${matchKey(key, staged("s", "k"), named("t"))}
${marks ? `LEFT JOIN ${marks} g ON ${matchKey(key, staged("g", "k"), named("t"))}` : ""}
WHERE CASE WHEN ${gone} THEN ${load.withDelete ? "true" : anyOf([marks && "g.marked IS TRUE", marks && unmatchable, drop("gone")])} ELSE ${changed} END`;
}

/** Noting each row's place slows the join by a tenth, which pays where this share of the rows is written. */
const MANY_WRITTEN = 0.1;

/**
 * With no preview the table stays locked from the join to the write, so a row that was compared need not be sought
 * again. The last run tells how much is likely to change.
 */
export function keepsPlaces({ load: { target, options }, schedule, previewed }: Planning): boolean {
  const onePlainTable = target.table?.kind === "table" && !target.cluster;
  const pays = target.ledger.lastAltered > schedule.survey.live * MANY_WRITTEN;
  return pays && !previewed && schedule.plain && onePlainTable && options.where === undefined;
}

/** Whether the join must find the keys that the source lacks. */
function needsAbsent({ load }: Planning, counting: Counting): boolean {
  return load.withDelete || load.definition.deletedWhen !== undefined || counting.by === "sequences";
}

/** Each key that `deleted_when` marks, where its mere absence would not say all. */
function statedDeletes({ load, convert }: Planning): string | undefined {
  if (load.definition.deletedWhen === undefined || (load.withDelete && !load.rowTime)) return undefined;
  const key = comparableList(load.keyColumns, staged("s", "k"));
  return `(SELECT DISTINCT ON (${key}) s.*, true AS marked FROM ${sourceSide(load, convert, "deleted")} s
  ORDER BY ${key}${load.rowTime ? ", s.timed DESC NULLS LAST" : ""})`;
}

/** Where only open rows can cover the load's time, it says so in a way that lets an index pass over a deep history. */
function coveringSql({ load: { target }, schedule }: Planning): string {
  const { at } = onlySnapshot(schedule);
  const { openEnd, oneOpenEnd } = schedule.survey;
  if (!schedule.plain || !oneOpenEnd || openEnd === undefined) return covers(target, "t", at.sql);
  const open = openEnd === null ? "IS NULL" : `= ${periodLiteral(target, openEnd)}`;
  return `${storedEndOf(target, "t")} ${open} AND ${startOf(target, "t")} <= ${at.sql}`;
}
