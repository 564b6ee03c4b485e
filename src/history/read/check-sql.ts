import { allOf, anyOf, displayName, ident, literal, qualified } from "../../warehouse/sql.ts";
import { comparableList, named, stageAs } from "../table/comparing.ts";
import { flagIsSet, isLive } from "../table/flags.ts";
import { type FlagRole, flagRoles, type Role } from "../table/layouts.ts";
import { earlierRows, endOf, forever, periodFault, startOf, storedEndOf } from "../table/periods.ts";
import type { History } from "../table/target.ts";

/** The roles whose columns are judged, and shown with a finding's rows. */
export function judgedRoles(history: History): Role[] {
  return ([...flagRoles, "reason_start", "reason_end"] as const).filter((role) => history.roles[role]);
}

/** What `observations` needs of a row's neighbours, over a window `w` of the rows that start before it. */
export function neighbourColumns(history: History, start: string, end: string, live: string): string[] {
  return [
    `max(${end}) OVER w AS reached, lead(${start}) OVER w AS next_start, lead(${end}) OVER w AS next_stop`,
    history.roles.is_deleted
      ? `lag(${live}) OVER w AS was_live, lead(${live}) OVER w AS stays_live`
      : "true AS was_live, true AS stays_live",
  ];
}

/** The judged columns of the row `t`, each under its role's name. */
export function judgedColumns(history: History): string[] {
  return judgedRoles(history).map((role) => `t.${ident(String(history.roles[role]?.name))} AS ${role}`);
}

const HASHABLE = /^(text|character varying|bpchar|smallint|integer|bigint|numeric|uuid|date)$/;

/**
 * Only a key's rows need to lie together. Text that repeats, as a part of a key does, is slow to sort, so such a key is
 * sorted by its hash first. A key of one column often lies in order already, which its index can use.
 */
function partitionOf({ keyColumns }: History): string {
  const key = comparableList(keyColumns, named("t"));
  const hashed = keyColumns.filter(({ baseType }) => HASHABLE.test(baseType));
  if (hashed.length < 2 || !hashed.some(({ category }) => category === "S")) return key;
  return `hash_record_extended(ROW(${comparableList(hashed, named("t"))}), 0), ${key}`;
}

/** Each row beside its neighbours in time, from one sort of the key and the technical columns. `more` may use its window `w`. */
export function neighboursSql(history: History, more: readonly string[] = []): string {
  const { keyColumns } = history;
  const [start, end, live] = [startOf(history, "t"), endOf(history, "t"), isLive(history, "t")];
  const columns = [
    ...stageAs(keyColumns, named("t"), "k"),
    ...judgedColumns(history),
    `${start} AS start, ${end} AS stop, ${storedEndOf(history, "t")} AS stored_end, ${live} AS live`,
    `${periodFault(history, "t", "w")} AS fault`,
    ...neighbourColumns(history, start, end, live),
    ...more,
  ];
  return `(
    SELECT ${columns.join(", ")} FROM ${qualified(history.name)} t
    WINDOW w AS ${earlierRows(history, "t", partitionOf(history))}
  )`;
}

/** Times after this lie in the future. A run that follows another within one tick is dated a little ahead. */
export function futureFrom(history: History): string {
  return `(now() + interval '1 minute')::${history.period.type}`;
}

export type Fault =
  | "missing_start"
  | "negative_period"
  | "empty_period"
  | "open_twice"
  | "overlap"
  | "future_row"
  | "first_is_tombstone"
  | "wrong_flag"
  | "wrong_reason";

export type Observation = Fault | "insert_after_update";

/** Conditions on the alias `n` of `neighboursSql`. Flags and reasons are not judged where periods overlap. */
export function observations(history: History): Record<Observation, string> {
  const { roles } = history;
  const open = `n.stop = ${forever(history)}`;
  const continues = "(n.reached = n.start AND n.was_live) IS TRUE";
  const wrongStart = `CASE WHEN n.reached > n.start THEN false
    WHEN ${continues} THEN (n.reason_start::text IN ('I', 'U')) IS NOT TRUE
    ELSE n.reason_start::text IS DISTINCT FROM 'I' END`;
  const wrongEnd = `CASE WHEN ${open} THEN n.reason_end IS NOT NULL WHEN n.next_start < n.stop THEN false
    WHEN n.next_start = n.stop AND n.stays_live THEN n.reason_end::text IS DISTINCT FROM 'U'
    ELSE n.reason_end::text IS DISTINCT FROM 'D' END`;
  return {
    missing_start: "n.fault = 'no start'",
    negative_period: "n.fault = 'negative'",
    empty_period: "n.fault = 'empty'",
    open_twice: "n.fault = 'open twice'",
    overlap: "n.fault = 'overlap'",
    future_row: `greatest(n.start, nullif(n.stop, ${forever(history)})) > ${futureFrom(history)}`,
    first_is_tombstone: "NOT n.live AND n.reached IS NULL",
    wrong_flag: anyOf([
      wrongFlag(history, "is_current", `${open} AND n.live`),
      wrongFlag(history, "is_latest", "n.next_start IS NULL", "(n.next_start < n.stop) IS NOT TRUE"),
      wrongFlag(history, "is_deleted", "NOT n.live"),
    ]),
    wrong_reason: allOf(["n.live", anyOf([roles.reason_start && wrongStart, roles.reason_end && wrongEnd])]),
    insert_after_update: roles.reason_start ? `n.live AND ${continues} AND n.reason_start::text = 'I'` : "false",
  };
}

/** NULL passes for an unset flag, as in the rows that dbt wrote before its table had the column. */
function wrongFlag(history: History, role: FlagRole, expected: string, judged: string = "true"): string | undefined {
  const column = history.roles[role];
  if (!column) return undefined;
  const underRoleName = { ...history, roles: { ...history.roles, [role]: { ...column, name: role } } };
  const known = `n.${role} IN (${history.flags[role].map(literal).join(", ")})`;
  return `(${judged} AND (${flagIsSet(underRoleName, role, "n")} <> (${expected}) OR NOT ${known}))`;
}

const WHOLE_ROW = 'ROW(t.*)::text COLLATE "C"';

/** Only rows that share a key and a start are turned into text. */
export function countDuplicatesSql(history: History): string {
  const group = `${comparableList(history.keyColumns, named("t"))}, ${startOf(history, "t")}`;
  return `
    SELECT count(*) - count(DISTINCT ${WHOLE_ROW}) FROM (
      SELECT t.*, count(*) OVER (PARTITION BY ${group}) AS yore_twins FROM ${qualified(history.name)} t
    ) t WHERE yore_twins > 1`;
}

/** Exact duplicates differ only in where they are stored. A ctid alone repeats across partitions. */
export function removeDuplicatesSql(history: History): string {
  const table = qualified(history.name);
  return `-- Keeps one of each set of rows of ${displayName(history.name).replace(/[\r\n]/g, " ")} that are equal in every column.
DELETE FROM ${table}
WHERE (tableoid, ctid) IN (
  SELECT part, place FROM (
    SELECT t.tableoid AS part, t.ctid AS place,
      row_number() OVER (PARTITION BY ${WHOLE_ROW}) AS copy
    FROM ${table} t
  ) copies WHERE copy > 1
);`;
}
