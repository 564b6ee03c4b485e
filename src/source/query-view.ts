import { type Refusal, refuseAt } from "../refusal.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Table } from "../warehouse/catalog/table.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { locatedError, onOwnLines } from "./located-sql.ts";

/** A SELECT as a temporary view, whose columns the catalog describes exactly. */
export async function createQueryView(db: Connection, view: string, select: string, where: string): Promise<Table> {
  const refuse = (cause: string, fix: string): Refusal => refuseAt(where, { code: "bad_query", cause, fix });
  try {
    await db.savepoint(() => db.query(`CREATE VIEW ${view} AS ${onOwnLines(select)}`));
  } catch (error) {
    if (error instanceof SqlError && error.sqlState === "42701") {
      const cause = `Two of the query's columns have one name: ${error.serverMessage}.`;
      throw refuse(cause, "List the columns in place of *, and give each its own name with AS.");
    }
    throw await locatedError(db, error, where, true);
  }
  const table = await requireTable(db, view);
  const unnamed = table.columns.findIndex((column) => column.name === "?column?");
  if (unnamed >= 0) throw refuse(`Column ${unnamed + 1} of the query has no name.`, "Give it one with AS.");
  if (table.columns.length === 0) throw refuse("The query has no columns.", "Name them after SELECT.");
  return table;
}
