import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";

/** A value was rejected, as opposed to the statement or the connection failing. 0A is for NaN as an integer. */
export function isValueError(error: unknown): error is SqlError {
  return error instanceof SqlError && /^(2[23]|0A)/.test(error.sqlState);
}

/** Whether a statement gives a row, with no value in it rejected. */
export async function accepts(db: Connection, sql: string): Promise<boolean> {
  try {
    return (await db.savepoint(() => db.query(sql))).rowCount > 0;
  } catch (error) {
    if (isValueError(error)) return false;
    throw error;
  }
}
