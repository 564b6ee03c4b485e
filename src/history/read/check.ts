import { counted } from "../../text/count.ts";
import { queryRows } from "../../warehouse/query-rows.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection, Rows } from "../../warehouse/warehouse.ts";
import { fieldOf } from "../patch/change-set.ts";
import { putBack } from "../patch/put-back.ts";
import type { Blocker } from "../patch/summary.ts";
import { borrowedTypes } from "../table/borrowed-types.ts";
import { comparableList, staged } from "../table/comparing.ts";
import { forever } from "../table/periods.ts";
import type { History } from "../table/target.ts";
import {
  countDuplicatesSql,
  type Fault,
  judgedRoles,
  neighboursSql,
  type Observation,
  observations,
  removeDuplicatesSql,
} from "./check-sql.ts";
import { lostColumns } from "./lost-columns.ts";
import { beginReading } from "./read-history.ts";

export interface CheckReport {
  readonly target: string;
  /** With any, the history is not sound. */
  readonly findings: readonly Blocker[];
  readonly notices: readonly string[];
  /** A repair has a rule for some of them. */
  readonly repairable: boolean;
  /** Removes the exact duplicates, where there are any. It is shown, never run. */
  readonly repairSql?: string;
}

type Seen = Readonly<Record<Observation, number>>;

/** What a row has, and what a repair does about it. */
const FAULTS: Readonly<Record<Fault, { readonly what: string; readonly fix: string }>> = {
  overlap: {
    what: "a period that overlaps an earlier one of its key",
    fix: "`yore repair` removes copies, and lets the later start win.",
  },
  open_twice: {
    what: "an open period beside another open one of its key",
    fix: "`yore repair` removes copies, and closes the earlier version where the later one starts.",
  },
  negative_period: {
    what: "a period that ends before it starts",
    fix: "It is valid at no time, so `yore repair` removes it.",
  },
  empty_period: {
    what: "a period that ends as it starts",
    fix: "It is valid at no time, so `yore repair` removes it.",
  },
  missing_start: { what: "no start", fix: "`yore repair` starts it at -infinity, before all others of its key." },
  future_row: {
    what: "a start or an end in the future",
    fix: "Set time_zone if the times are in another zone, or end_of_time if that date marks open versions. If they are mistakes, `yore repair --drop-future` takes them out.",
  },
  first_is_tombstone: {
    what: "the mark of a tombstone, but no version before it",
    fix: "`yore repair` removes it. If the flag means the opposite in this table, say so under flags instead.",
  },
  wrong_flag: {
    what: "a flag that disagrees with its period",
    fix: "`yore repair` sets it right. If the table has values of its own for it, state them under flags instead.",
  },
  wrong_reason: {
    what: "a reason that disagrees with its neighbours",
    fix: "`yore repair` sets it right: a version starts with U after another and else with I, and ends with U before another and else with D.",
  },
};

export const faultKinds = Object.keys(FAULTS) as readonly Fault[];

export async function checkHistory(db: Connection, history: History): Promise<CheckReport> {
  const conditions = observations(history);
  const counts = Object.entries(conditions).map(([name, holds]) => `count(*) FILTER (WHERE ${holds}) AS ${name}`);
  const seen = await db.one<Seen>(`SELECT ${counts.join(", ")} FROM ${neighboursSql(history)} n`);
  const faults = faultKinds.filter((fault) => seen[fault] > 0);
  const findings = faults.map((fault) => ({
    code: fault,
    cause: `${counted(seen[fault], "row has", "rows have")} ${FAULTS[fault].what}.`,
    fix: FAULTS[fault].fix,
    rows: rowsOf(history, fault, conditions[fault]),
  }));
  const duplicates = seen.overlap + seen.open_twice > 0 ? await countDuplicates(db, history) : 0;
  const notices = [
    duplicates > 0 && `${counted(duplicates, "row is", "rows are")} equal to another in every column.`,
    seen.insert_after_update > 0 &&
      `${counted(seen.insert_after_update, "version starts", "versions start")} with I straight after another, as BIS loaders write it. That is harmless.`,
  ].filter((notice) => notice !== false);
  const repairSql = duplicates > 0 ? removeDuplicatesSql(history) : undefined;
  const lost = await putBack(db, history);
  const others = [...(lost ? [lost] : []), ...(await borrowedTypes(db, history)), ...lostColumns(history)];
  const repairable = faults.some((fault) => fault !== "future_row");
  return { target: displayName(history.name), findings: [...findings, ...others], notices, repairable, repairSql };
}

/** Only a table's rows can be told apart by where they are stored. */
async function countDuplicates(db: Connection, history: History): Promise<number> {
  if (history.table.kind !== "table" && history.table.kind !== "partitioned table") return 0;
  return Number((await db.query(countDuplicatesSql(history))).rows[0]?.[0]);
}

/** Where two rows collide, both are shown. */
function rowsOf(history: History, fault: Fault, condition: string): Rows {
  const { keyColumns, roles } = history;
  const partners: Partial<Record<Fault, string>> = {
    overlap: `n.next_start < n.stop AND (n.stop < ${forever(history)} OR n.next_stop < n.stop)`,
    open_twice: `n.stop = ${forever(history)} AND n.next_start IS NOT NULL`,
  };
  const judged = judgedRoles(history);
  const technical = (["valid_from", "valid_to", ...judged] as const).map((role) => String(roles[role]?.name));
  const key = staged("n", "k");
  return queryRows({
    lane: "read",
    begin: beginReading(history),
    fields: [...keyColumns.map(fieldOf), ...technical.map((name) => ({ name, numeric: false }))],
    sql: `SELECT ${[...keyColumns.map(key), "n.start", "n.stored_end", ...judged.map((role) => `n.${role}`)].join(", ")}
      FROM ${neighboursSql(history)} n WHERE (${condition}) OR (${partners[fault] ?? "false"})
      ORDER BY ${comparableList(keyColumns, key)}, n.start, n.stop`,
  });
}
