/** Changes as SQL: versions that went, paired with those that came in their place. */

import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, isoTime, literal, qualified } from "../../warehouse/sql.ts";
import { changeList } from "../patch/staged-changes.ts";
import { comparableList, differs, either, named, type Side, sameKey, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import type { Moment } from "../table/moments.ts";
import { endOf, startOf } from "../table/periods.ts";
import type { History } from "../table/target.ts";
import { liveAt } from "./read-history.ts";

/** The versions on one side of a comparison: a condition on the alias `t`, and the time of their change. */
interface Versions {
  readonly where: string;
  readonly at: string;
}

export interface Sides {
  readonly old: Versions;
  readonly new: Versions;
}

/** Which changes are wanted. */
export interface Narrowing {
  /** A condition on the alias `t`, which the old or the new version must meet. It may hold a user's SQL. */
  readonly rows?: string;
  /** In place of `rows`, for the old version. */
  readonly oldRows?: string;
  /** This column changed. */
  readonly column?: Column;
  /** The key came into `rows` or left them, or one of these columns changed. */
  readonly moving?: readonly Column[];
}

export interface Comparison extends Sides, Narrowing {
  readonly history: History;
  isCompared(column: Column): boolean;
  /** The key columns that hold a NULL, which take a slower join. */
  readonly nullKeys: readonly Column[];
}

/** A version that holds at both times cannot differ, so only the others are joined. */
export function betweenMoments(history: History, first: Moment, second: Moment): Sides {
  const only = (moment: Moment, other: Moment): Versions => ({
    where: `${liveAt(history, "t", moment.sql)} AND NOT ${liveAt(history, "t", other.sql)}`,
    at: `${literal(second.exact)}::timestamptz`,
  });
  return { old: only(first, second), new: only(second, first) };
}

/** The versions that end at a time that passes the test, against those that start then. */
export function atTimes(history: History, test: (time: string) => string): Sides {
  const [start, end] = [startOf(history, "t"), endOf(history, "t")];
  const at = (bound: string): Versions => ({
    where: allOf([test(bound), `${start} < ${end}`, isLive(history, "t")]),
    at: bound,
  });
  return { old: at(end), new: at(start) };
}

/** A row holds 1,664 columns at most, so that of a wider table cannot lie beside another. */
export function isWide({ keyColumns, valueColumns }: History): boolean {
  return keyColumns.length + valueColumns.length > 800;
}

/** Where the parts of each change are found. */
interface Pairs {
  /** What follows FROM. */
  readonly from: string;
  readonly at: string;
  readonly kind: string;
  readonly key: Side;
  readonly old: Side;
  readonly new: Side;
  /** Whether a column counts as changed; never NULL. */
  readonly changed: Side;
}

function pairsOf(comparison: Comparison): Pairs {
  const { history, isCompared, nullKeys, rows, oldRows = rows, column, moving } = comparison;
  const { keyColumns, valueColumns } = history;
  // A bare t.* would be spread over the select list, and a bare t may be a column.
  const packed = isWide(history) ? "coalesce(t.*)" : undefined;
  const values = stageAs(valueColumns, named("t"), "v");
  const side = ({ where, at }: Versions, list: readonly string[], condition?: string): string => {
    const wanted = condition ? [`(${condition}) AS wanted`] : [];
    return `(SELECT ${[`${at} AS at`, ...stageAs(keyColumns, named("t"), "k"), ...list, ...wanted].join(", ")}
      FROM ${qualified(history.name)} t WHERE ${where})`;
  };
  const [oldKey, newKey] = [staged("o", "k"), staged("n", "k")];
  const [old, fresh] = [packed ? named("(o.old)") : staged("o", "v"), staged("n", "v")];
  const isDifferent = (one: Column): string => {
    const index = valueColumns.indexOf(one);
    return differs(one, old(one, index), fresh(one, index));
  };
  const isUpdate = "o.at IS NOT NULL AND n.at IS NOT NULL";
  const isWholeOr = (others: readonly (string | undefined)[]): string => anyOf([`NOT (${isUpdate})`, ...others]);
  const wanted = allOf([
    column ? `${isUpdate} AND ${isDifferent(column)}` : isWholeOr(valueColumns.filter(isCompared).map(isDifferent)),
    rows && "(o.wanted OR n.wanted)",
    moving && isWholeOr([rows && "o.wanted IS DISTINCT FROM n.wanted", ...moving.map(isDifferent)]),
  ]);
  return {
    from: `${side(comparison.old, packed ? [`${packed} AS old`] : values, oldRows)} o
      FULL JOIN ${side(comparison.new, values, rows)} n
        ON ${sameKey(keyColumns, oldKey, newKey, (one) => nullKeys.includes(one))} AND o.at = n.at
      WHERE ${wanted}`,
    at: "coalesce(n.at, o.at)::timestamptz",
    kind: "CASE WHEN o.at IS NULL THEN 'inserted' WHEN n.at IS NULL THEN 'deleted' ELSE 'updated' END",
    key: either(newKey, oldKey),
    old,
    new: fresh,
    changed: (one) => (isCompared(one) ? `(${isDifferent(one)} AND ${isUpdate})` : "false"),
  };
}

/** The one form of changes, less its ids. */
export function stagedForm(comparison: Comparison): string {
  const pairs = pairsOf(comparison);
  return `SELECT ${changeList(comparison.history, { ...pairs, shown: true })} FROM ${pairs.from}`;
}

/** A `Tally` for each day and kind, with the `day` and, as `at`, its first time. */
export function talliesSql(comparison: Comparison): string {
  const { from, at, kind, changed } = pairsOf(comparison);
  const columns = comparison.history.valueColumns.map((one, index) => `count(*) FILTER (WHERE ${changed(one, index)})`);
  return `SELECT (${at})::date AS day, ${kind} AS kind, ${isoTime(`min(${at})`)} AS at, true AS kept, count(*),
      ARRAY[${columns.join(", ")}]::bigint[] AS columns
    FROM ${from} GROUP BY 1, 2`;
}

/** The columns of `ChangeSet.rows`, straight from the history, so that the server's COPY can write them. */
export function exportSql(comparison: Comparison): string {
  const { keyColumns, valueColumns } = comparison.history;
  const { from, at, kind, key, old, new: fresh, changed } = pairsOf(comparison);
  const names = valueColumns.map((one, index) => `CASE WHEN ${changed(one, index)} THEN ${literal(one.name)} END`);
  const list = [
    kind,
    isoTime(at),
    `nullif(array_to_string(ARRAY[${names.join(", ")}]::text[], ', '), '')`,
    ...keyColumns.map(key),
    ...valueColumns.flatMap((one, index) => [old(one, index), fresh(one, index)]),
  ];
  return `SELECT ${list.join(", ")} FROM ${from} ORDER BY ${at}, ${comparableList(keyColumns, key)}`;
}

/** Each key as k1 …, with the `count` of its changes. */
export function perKeySql(comparison: Comparison): string {
  const { keyColumns } = comparison.history;
  const { from, key } = pairsOf(comparison);
  const sortable: Side = (one, index) => comparableList([one], () => key(one, index));
  return `SELECT ${stageAs(keyColumns, sortable, "k").join(", ")}, count(*) FROM ${from} GROUP BY ${comparableList(keyColumns, key)}`;
}
