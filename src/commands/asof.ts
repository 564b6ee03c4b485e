import type { HistoryOptions } from "../definition/definition.ts";
import {
  beginReading,
  endOf,
  isLive,
  liveAt,
  periodIso,
  plainColumns,
  readHistory,
  readMoment,
  startOf,
} from "../history/index.ts";
import { namesOf } from "../warehouse/catalog/column-name.ts";
import { isoTime } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";
import { chosenRows, type RowOptions, selectRows, type TableRows } from "./select-rows.ts";

export interface RowsAsOf extends TableRows {
  /** The time as it was understood: ISO 8601 in UTC. */
  readonly at: string;
  readonly timeZone: string;
  readonly keyColumns: readonly string[];
}

/** The table as it was at a time, without its technical columns. It is in key order where the key is known. */
export function asOf(
  context: Context,
  options: HistoryOptions,
  time: string,
  rows: RowOptions = {},
): Promise<RowsAsOf> {
  return readHistory(context, "read", { ...options, keyless: true }, async (db, history) => {
    const { table, keyColumns: order, timeZone } = history;
    const { sql, exact } = await readMoment(db, history, time);
    const only = (row: string): string => liveAt(history, row, sql);
    const selection = { table, columns: plainColumns(history), only, order, begin: beginReading(history) };
    return { ...selectRows({ ...selection, lane: "read" }, rows), at: exact, timeZone, keyColumns: namesOf(order) };
  });
}

export interface TimeStep {
  /** To where the chosen rows were last different, or next are; or by a month. */
  readonly by: "change" | "month";
  readonly back: boolean;
}

/** The time one step from `time`. Null where no change lies that way. */
export function stepTime(
  context: Context,
  options: HistoryOptions,
  time: string,
  { by, back }: TimeStep,
  rows: RowOptions = {},
): Promise<string | null> {
  return readHistory(context, "read", { ...options, keyless: true }, async (db, history) => {
    const moment = await readMoment(db, history, time);
    if (by === "month") {
      const sum = `$1::timestamptz ${back ? "-" : "+"} interval '1 month'`;
      return (await db.one<{ at: string }>(`SELECT ${isoTime(sum)} AS at`, [moment.exact])).at;
    }
    const selection = { table: history.table, columns: plainColumns(history) };
    const { row, from } = chosenRows({ ...selection, only: (alias) => isLive(history, alias) }, rows);
    const nearest = (pick: "min" | "max", test: string): string => {
      const bounds = [startOf(history, row), endOf(history, row)].map(
        (bound) => `${pick}(${bound}) FILTER (WHERE ${bound} ${test} AND isfinite(${bound}))`,
      );
      return `(SELECT ${pick === "min" ? "least" : "greatest"}(${bounds.join(", ")}) FROM ${from})`;
    };
    // The latest change up to now made the rows that are shown, so the one before it is wanted.
    const found = back ? nearest("max", `< (TABLE shown)`) : nearest("min", `> ${moment.sql}`);
    const sql = `WITH shown AS MATERIALIZED ${nearest("max", `<= ${moment.sql}`)}
      SELECT ${periodIso("bound")} AS at FROM (SELECT ${found} AS bound OFFSET 0) b`;
    return (await db.one<{ at: string | null }>(sql)).at;
  });
}
