import { MOST_VALUES, type RowOptions, type TableRows } from "../../src/commands/select-rows.ts";
import type { RowList } from "../../src/format/row-stream.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import type { RowSource } from "../shell/routes.ts";

/** Rows that are in memory already, such as a result of the REPL, whose SQL must not run again. */
export function listSource(title: string, list: RowList): RowSource {
  const noWhere = "These rows are a finished result. Press F to filter by a value, or add a WHERE to the query.";
  return { title, name: title, noWhere, open: async (_, options) => listRows(list, options) };
}

function listRows({ fields, rows: all }: RowList, { equal = [], sort }: RowOptions): TableRows {
  const place = (column: string): number => fields.findIndex(({ name }) => name === column);
  const tests = equal.map(({ column, value }) => ({ at: place(column), value }));
  const rows = all.filter((row) => tests.every(({ at, value }) => row[at] === value)) as Cell[][];
  if (sort) {
    const at = place(sort.column);
    const order = cellOrder(fields[at]?.numeric ?? false);
    rows.sort((a, b) => order(a[at] ?? null, b[at] ?? null) * (sort.descending ? -1 : 1));
  }
  return {
    fields,
    page: async (_, offset, limit) => rows.slice(offset, offset + limit),
    count: async () => rows.length,
    stream: async (_, each) => each(rows),
    async countValues(_, column) {
      const [at, counts] = [place(column), new Map<Cell, number>()];
      for (const { [at]: value = null } of rows) counts.set(value, (counts.get(value) ?? 0) + 1);
      const values = [...counts].map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count);
      return { values: values.slice(0, MOST_VALUES), distinct: counts.size, rows: rows.length };
    },
  };
}

/** NULL last, as PostgreSQL sorts. */
function cellOrder(numeric: boolean): (a: Cell, b: Cell) => number {
  const { compare } = new Intl.Collator(undefined, { numeric });
  return (a, b) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (numeric && Number(a) - Number(b)) || compare(a, b);
  };
}
