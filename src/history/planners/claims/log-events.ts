/** A log's events, sorted once and staged. */

import type { Column } from "../../../warehouse/catalog/table.ts";
import { allOf } from "../../../warehouse/sql.ts";
import type { Load } from "../../load/load.ts";
import { sourceSide } from "../../load/source-side.ts";
import type { Staged } from "../../patch/stage.ts";
import { keyNames } from "../../patch/steps.ts";
import { comparable, comparableList, differs, staged } from "../../table/comparing.ts";
import type { Moment } from "../../table/moments.ts";
import { cutToPeriod, forever } from "../../table/periods.ts";
import { besideNext, besidePrevious } from "../append.ts";
import { inSequence } from "../claims.ts";
import type { Loading } from "../planner.ts";

/** What events are sorted by, after their time. A number, log position or time of day that a file gave as text still counts as one. */
export function rankOf({ order }: Load, value: (column: Column, index: number) => string): string[] {
  return order.flatMap((column, index) => {
    const own = value(column, index);
    const sorted = column.category === "S" ? [numberIn(own), `${own} COLLATE "C"`] : [comparable(column, own)];
    return sorted.flatMap((part) => [`${part} IS NOT NULL`, part]);
  });
}

function numberIn(text: string): string {
  return `CASE WHEN ${text} ~ '^-?\\d{1,40}(\\.\\d{1,40})?$' THEN ${text}::numeric
    WHEN ${text} ~* '^[0-9A-F]{1,8}/[0-9A-F]{1,8}$' THEN ${text}::pg_lsn - '0/0'::pg_lsn
    WHEN ${text} ~ '^\\d\\d?(:[0-5]\\d){1,2}$' THEN extract(epoch FROM ${text}::interval) END`;
}

export const orderOf =
  (row: string) =>
  (_: Column, index: number): string =>
    `${row}.o${index + 1}`;

/**
 * Each event as `sourceSide` has it, with its `start`, its `fault` if it has one, and:
 *
 *   id, key_id  a key's events have consecutive ids, in their order; `key_id` is the first
 *   last        it is the last event of its key and start
 *   tied        the next has its time and order too
 *
 * With `isFirst`, it also has the change and the version that it would be if every event of its key were a boundary.
 */
export function stageEvents(loading: Loading, clock: Moment, isFirst: boolean): Promise<Staged> {
  return loading.stage.table("log", inSequence(sortedSql(loading, clock, isFirst)), [
    "id",
    "key_id",
    "place",
    "last",
    "fault",
  ]);
}

function sortedSql(loading: Loading, clock: Moment, isFirst: boolean): string {
  const { load, convert } = loading;
  const { target, keyColumns, storedColumns, order, definition } = load;
  const timed = `SELECT s.*, CASE WHEN isfinite(timed) THEN ${cutToPeriod(target, "timed")} END AS start FROM ${sourceSide(load, convert, "both")} s`;
  const orders = order.map(orderOf("c"));
  const sameOrder = order.map(
    (column, index) => `NOT (${differs(column, `${orders[index]}`, `lead(${orders[index]}) OVER time`)})`,
  );
  // The narrow columns come first, where a scan finds them soonest.
  const columns = [
    "(row_number() OVER time)::int AS place, c.start, c.timed, c.live, lead(start) OVER time IS DISTINCT FROM start AS last",
    `${allOf(["lead(timed) OVER time = timed", ...sameOrder])} IS TRUE AS tied`,
    `CASE WHEN timed > '${clock.exact}' THEN 'in the future' WHEN start IS NULL THEN 'no time' END AS fault`,
    ...(isFirst
      ? [besideNext(forever(target), definition.deletedWhen !== undefined), besidePrevious(loading, { open: true })]
      : [...keyNames(keyColumns, "c"), ...storedColumns.map(staged("c", "v"))]),
    ...orders,
  ];
  return `SELECT ${columns.join(", ")}
  FROM (${timed}) c
  WINDOW time AS (PARTITION BY ${comparableList(keyColumns, staged("c", "k"))} ORDER BY ${["timed", ...rankOf(load, orderOf("c"))].join(", ")})`;
}
