import type { HistoryOptions } from "../definition/definition.ts";
import {
  beginReading,
  knownKey,
  liveAt,
  locateTarget,
  plainColumns,
  readMoment,
  refuseReversedFlags,
  withKey,
} from "../history/index.ts";
import { unknownTable } from "../warehouse/catalog/describe-table.ts";
import type { Rows } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import { type RowOptions, selectRows } from "./select-rows.ts";

/** The table as it was at a time, without its technical columns. It is in key order where the key is known. */
export function asOf(context: Context, options: HistoryOptions, time: string, rows: RowOptions = {}): Promise<Rows> {
  return context.warehouse.use("read", context.signal, async (db) => {
    const target = await locateTarget(db, options);
    const { table } = target;
    if (!table) throw await unknownTable(db, target.name, options.locate?.("target"));
    const history = knownKey(target, options) && withKey({ ...target, table }, options);
    const order = history?.keyColumns ?? [];
    const begin = beginReading(target);
    const moment = await db.transaction(async () => {
      if (history) await refuseReversedFlags(db, history);
      return readMoment(db, target, time);
    }, begin);
    const only = (row: string): string => liveAt(target, row, moment);
    return selectRows({ table, columns: plainColumns(target), only, order, lane: "read", begin }, rows);
  });
}
