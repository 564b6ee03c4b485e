import { requireTable } from "../warehouse/catalog/describe-table.ts";
import { qualified, type TableName } from "../warehouse/sql.ts";
import type { Rows } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import { type RowOptions, selectRows } from "./select-rows.ts";

/** The rows of a table or view, in the order of its primary key unless sorted. `where` runs read-only. */
export async function browseRows(context: Context, name: TableName, options: RowOptions = {}): Promise<Rows> {
  const table = await context.warehouse.use("browse", context.signal, (db) => requireTable(db, qualified(name)));
  const key = table.uniqueKeys.find((unique) => unique.proven)?.columns ?? [];
  const order = key.flatMap((part) => table.columns.filter((column) => column.name === part));
  return selectRows({ table, columns: table.columns, order, lane: "browse", begin: "BEGIN READ ONLY" }, options);
}
