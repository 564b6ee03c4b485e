import { searchTables, type TableEntry, type TableSearch } from "../warehouse/catalog/list-tables.ts";
import type { Context } from "./context.ts";

/** Tables and views in order of schema and name. */
export function listTables(context: Context, search: TableSearch = {}): Promise<TableEntry[]> {
  return context.warehouse.use("browse", context.signal, (db) => searchTables(db, search));
}
