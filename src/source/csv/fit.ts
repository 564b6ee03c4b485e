/** Cells are staged in types that cut nothing, so that the server can then tell whether the exact types would. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { badCell, wouldCut } from "./bad-cell.ts";
import type { Batch } from "./cells.ts";

/** Types that round or cut although they have no modifier. */
const roomierTypes: Readonly<Record<string, string>> = { money: "numeric", name: "text", '"char"': "text" };

export function stagedType(column: Column): string {
  return roomierTypes[column.baseType] ?? column.baseType;
}

/** The condition that a staged value changes in its exact type. A value that the type rejects makes it raise. */
export function misfit(column: Column, value: string): string | false {
  const staged = stagedType(column);
  if (staged === column.type || (column.modifier < 0 && !column.domain && staged === column.baseType)) return false;
  const exact = `${value}::${column.type}`;
  if (column.equality.kind === "cast") return `${exact}::text <> ${value}::text`;
  return `ARRAY[${exact}::${staged}] <> ARRAY[${value}]`;
}

/** A value's own fault, and not the server's, the session's or a right's. */
export function isDataError(error: unknown): error is SqlError {
  return error instanceof SqlError && /^(22|23|42(?!501)|P0|XX000)/.test(error.sqlState);
}

/** Throws the refusal of the batch's first cell that its column's type rejects, rounds or cuts, if there is one. */
export async function refuseMisfit(db: Connection, batch: Batch, columns: readonly Column[]): Promise<void> {
  const typed = [...columns.entries()].filter(([, column]) => column.type !== "text");
  const faultIn = async (from: number, to: number, tried: typeof typed): Promise<SqlError | boolean> => {
    const rows = batch.rows.slice(from, to).map((row) => tried.map(([index]) => row[index]));
    const values = tried.map(([, column], at) => `(cells ->> ${at})::${stagedType(column)} AS c${at}`);
    // Counting whole rows makes the server convert every cell.
    const sql = `WITH staged AS MATERIALIZED (SELECT ${values.join(", ")} FROM jsonb_array_elements($1) cells)
      SELECT bool_or(${anyOf(tried.map(([, column], at) => misfit(column, `c${at}`)))}), count(staged) FROM staged`;
    try {
      return (await db.savepoint(() => db.query(sql, [JSON.stringify(rows)]))).rows[0]?.[0] === "t";
    } catch (error) {
      if (isDataError(error)) return error;
      throw error;
    }
  };

  let [from, to] = [0, batch.rows.length];
  if (!(await faultIn(from, to, typed))) return;
  while (to - from > 1) {
    const middle = (from + to) >> 1;
    if (await faultIn(from, middle, typed)) to = middle;
    else from = middle;
  }
  for (const [index, column] of typed) {
    const fault = await faultIn(from, to, [[index, column]]);
    if (fault === true) throw batch.refuse(from, index, wouldCut(column.type));
    if (!fault) continue;
    const fix = "Mend the cell, leave it empty for NULL, or give the column another type.";
    throw batch.refuse(from, index, badCell(`is not a valid ${column.type}: ${fault.serverMessage}`, fix));
  }
}
