import { comparable, comparableList, fieldOf, named } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import type { Column, Table } from "../warehouse/catalog/table.ts";
import { queryRows } from "../warehouse/query-rows.ts";
import { embedded, ident, qualified } from "../warehouse/sql.ts";
import type { Lane, Rows } from "../warehouse/warehouse.ts";

export interface RowOptions {
  /** A user's condition. */
  readonly where?: string;
  readonly sort?: { readonly column: string; readonly descending: boolean };
}

export interface Selection {
  readonly table: Table;
  readonly columns: readonly Column[];
  /** yore's own condition, given the table's alias. */
  readonly only?: (row: string) => string;
  /** Columns that tell the rows apart. With none, rows come in the order in which they are stored. */
  readonly order: readonly Column[];
  readonly lane: Lane;
  /** Opens a read-only transaction. */
  readonly begin: string;
}

/** A scan that is shared among workers, or that joins another midway, gives rows in another order each time. */
const STORED_ORDER = "SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL synchronize_seqscans = off";

/** A table's rows in an order that is the same for every page. */
export function selectRows(selection: Selection, { where, sort }: RowOptions): Rows {
  const { table, columns, order, lane } = selection;
  const row = ident(table.name);
  const own = selection.only ? ` WHERE ${selection.only(row)}` : "";
  // The user's condition stands a level above yore's own, so that no bracket in it can lift that one.
  const source = own ? `(SELECT * FROM ${qualified(table)} ${row}${own}) ${row}` : qualified(table);
  const filter = where?.trim() ? ` WHERE\n${embedded(where)}` : "";
  const unordered = `SELECT ${columns.map(named(row)).join(", ")} FROM ${source}${filter}`;
  const isStored = !own && table.kind !== "view" && table.kind !== "foreign table";
  const lastResort = isStored ? `${row}.tableoid, ${row}.ctid` : `ROW(${row}.*)::text COLLATE "C"`;
  const ties = order.length > 0 ? comparableList(order, named(row)) : sort && lastResort;
  const orderBy = [sort && sortSql(columns, row, sort), ties].filter(Boolean).join(", ");
  const query = { lane, fields: columns.map(fieldOf), begin: selection.begin };
  if (!orderBy) return queryRows({ ...query, sql: unordered, begin: `${query.begin}; ${STORED_ORDER}` });
  return {
    ...queryRows({ ...query, sql: `${unordered} ORDER BY ${orderBy}` }),
    count: queryRows({ ...query, sql: unordered }).count,
  };
}

function sortSql(columns: readonly Column[], row: string, sort: NonNullable<RowOptions["sort"]>): string {
  const column = matchColumn(columns, sort.column);
  if (column) return `${comparable(column, named(row)(column, 0))}${sort.descending ? " DESC" : ""}`;
  throw new Refusal({
    code: "unknown_column",
    cause: `There is no column ${sort.column} to sort by.`,
    fix: suggestNearest(sort.column, namesOf(columns)),
  });
}
