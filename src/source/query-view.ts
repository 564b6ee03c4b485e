import { Refusal } from "../refusal.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Table } from "../warehouse/catalog/table.ts";
import { embedded } from "../warehouse/sql.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Connection } from "../warehouse/warehouse.ts";

/** A SELECT as a temporary view, whose columns the catalog describes exactly. */
export async function createQueryView(db: Connection, view: string, select: string, where: string): Promise<Table> {
  const refuse = (cause: string, fix: string): Refusal =>
    new Refusal({ code: "bad_query", cause: `${where}: ${cause}`, fix });
  try {
    await db.query(`CREATE VIEW ${view} AS ${embedded(`\n${select}`)}`);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    if (error.sqlState === "42701") {
      const cause = `Two of the query's columns have one name: ${error.serverMessage}.`;
      throw refuse(cause, "List the columns in place of *, and give each its own name with AS.");
    }
    throw located(error, where);
  }
  const table = await requireTable(db, view);
  const unnamed = table.columns.findIndex((column) => column.name === "?column?");
  if (unnamed >= 0) throw refuse(`Column ${unnamed + 1} of the query has no name.`, "Give it one with AS.");
  if (table.columns.length === 0) throw refuse("The query has no columns.", "Name them after SELECT.");
  return table;
}

/** The server's complaint with the query's place in its file. Lines are counted from the query's first, not the view's. */
function located(error: SqlError, where: string): Refusal {
  const renumber = (line: string): string => String(Number(line) - 1).padStart(line.length);
  const problems = error.problems.map((problem) => ({
    ...problem,
    cause: `${where}: ${problem.cause.replace(/(?<=^LINE )\d+/m, renumber)}`,
  }));
  return new Refusal(problems, error.status);
}
