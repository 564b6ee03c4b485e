import { comparableList, fieldOf, keyIs, named } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import type { Column, Table } from "../warehouse/catalog/table.ts";
import { queryRows } from "../warehouse/query-rows.ts";
import { embedded, ident, outputText, qualified } from "../warehouse/sql.ts";
import type { Access, Cell, Lane, Rows } from "../warehouse/warehouse.ts";

export interface RowOptions {
  /** A user's condition. */
  readonly where?: string;
  /** Columns that must hold one value each. */
  readonly equal?: readonly { readonly column: string; readonly value: Cell }[];
  readonly sort?: { readonly column: string; readonly descending: boolean };
}

/** How often each value of a column occurs. */
export interface ValueCounts {
  /** The commonest first, and at most `MOST_VALUES`. */
  readonly values: readonly { readonly value: Cell; readonly count: number }[];
  readonly distinct: number;
  readonly rows: number;
}

export const MOST_VALUES = 1000;

export interface TableRows extends Rows {
  readonly keyColumns?: readonly string[];
  countValues?(access: Access, column: string): Promise<ValueCounts>;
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

/** What follows FROM for the rows that are asked for, and their alias. */
export function chosenRows(
  { table, columns, only }: Pick<Selection, "table" | "columns" | "only">,
  { where, equal = [] }: RowOptions,
): { row: string; from: string } {
  const row = ident(table.name);
  const values = equal.map(({ column, value }) => keyIs([columnIn(columns, column)], named(row), [value]));
  const own = [...(only ? [only(row)] : []), ...values].join(" AND ");
  // The user's condition stands a level above yore's own, so that no bracket in it can lift that one.
  const source = own ? `(SELECT * FROM ${qualified(table)} ${row} WHERE ${own}) ${row}` : qualified(table);
  return { row, from: source + (where?.trim() ? ` WHERE\n${embedded(where)}` : "") };
}

/** A table's rows in an order that is the same for every page. */
export function selectRows(selection: Selection, options: RowOptions): TableRows {
  const { columns, order, lane, begin } = selection;
  const { sort } = options;
  const { row, from } = chosenRows(selection, options);
  const inOrder = (name: string): string => comparableList([columnIn(columns, name)], named(row));
  const unordered = `SELECT ${columns.map(named(row)).join(", ")} FROM ${from}`;
  const ties = order.length > 0 ? namesOf(order).map(inOrder) : sort ? everyColumn(columns, row) : [];
  const orderBy = (backwards: boolean): string =>
    [
      ...(sort ? [inOrder(sort.column) + (sort.descending !== backwards ? " DESC" : "")] : []),
      ...ties.map((tie) => tie + (backwards ? " DESC" : "")),
    ].join(", ");
  const query = { lane, fields: columns.map(fieldOf), begin };

  async function countValues(access: Access, name: string): Promise<ValueCounts> {
    const sql = `SELECT ${outputText("value")}, n, count(*) OVER (), sum(n) OVER ()
      FROM (SELECT ${inOrder(name)} AS value, count(*) AS n FROM ${from} GROUP BY 1) v ORDER BY n DESC, value`;
    const rows = await queryRows({ ...query, lane: "read", sql }).page(access, 0, MOST_VALUES);
    const values = rows.map(([value = null, count]) => ({ value, count: Number(count) }));
    return { values, distinct: Number(rows[0]?.[2] ?? 0), rows: Number(rows[0]?.[3] ?? 0) };
  }

  const { count } = queryRows({ ...query, sql: unordered });
  if (ties.length === 0) {
    return { ...queryRows({ ...query, sql: unordered, begin: `${begin}; ${STORED_ORDER}` }), count, countValues };
  }
  const sorted = (backwards: boolean): Rows =>
    queryRows({ ...query, sql: `${unordered} ORDER BY ${orderBy(backwards)}` });
  return { ...fromNearerEnd({ ...sorted(false), count }, sorted(true)), countValues };
}

/** Once the rows have been counted, a page near their end need not pass all the others. */
function fromNearerEnd(rows: Rows, reversed: Rows): Rows {
  let total = Number.POSITIVE_INFINITY;
  return {
    ...rows,
    async count(access: Access): Promise<number> {
      total = await rows.count(access);
      return total;
    },
    async page(access: Access, offset: number, limit: number): Promise<Cell[][]> {
      const left = total - offset;
      if (left >= offset || left <= 0) return rows.page(access, offset, limit);
      return (await reversed.page(access, Math.max(0, left - limit), Math.min(limit, left))).reverse();
    },
  };
}

/** Breaks ties where there is no key. A row's place on disk would too, but not in a view or across shards. */
function everyColumn(columns: readonly Column[], row: string): string[] {
  const asText = (value: string): string => `${value}::text COLLATE "C"`;
  if (columns.length > 400) return [asText(`ROW(${row}.*)`)];
  const sortable = (column: Column, index: number): string =>
    /[NSDB]/.test(column.category) ? named(row)(column, index) : asText(named(row)(column, index));
  return columns.map(sortable);
}

function columnIn(columns: readonly Column[], name: string): Column {
  const column = matchColumn(columns, name);
  if (column) return column;
  const fix = suggestNearest(name, namesOf(columns));
  throw new Refusal({ code: "unknown_column", cause: `There is no column ${name}.`, fix });
}
