import { Refusal } from "../../refusal.ts";
import { formatCount } from "../../text/count.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** One statement of a run. All of them are known beforehand, so that `plan --sql` shows what apply runs. */
export interface Statement {
  readonly sql: string;
  /** Names the step that starts with it. */
  readonly title?: string;
  /** The rows that it must write. */
  readonly rows?: number;
}

export function titled(title: string, statements: readonly string[]): Statement[] {
  return statements.map((sql, index) => (index === 0 ? { title, sql } : { sql }));
}

export async function runStatements(db: Connection, access: Access, statements: readonly Statement[]): Promise<void> {
  for (const { sql, title, rows } of statements) {
    if (title) access.progress(title);
    const { rowCount } = await db.query(sql).catch(explainConstraint);
    if (rows === undefined || rowCount === rows) continue;
    throw new Refusal({
      code: "unexpected_row_count",
      cause: `A statement wrote ${formatCount(rowCount)} rows where the plan has ${formatCount(rows)}, so nothing was kept.`,
      fix: "Look for a trigger, rule or policy on the target that skips or redirects rows.",
    });
  }
}

/** A plan foresees NOT NULL and CHECK constraints. Unique indexes, foreign keys and partitions only show here. */
function explainConstraint(error: unknown): never {
  if (!(error instanceof SqlError) || !error.sqlState.startsWith("23")) throw error;
  throw new SqlError({ message: error.serverMessage, code: error.sqlState, detail: error.detail }, "", {
    code: "sql_error",
    fix: "Nothing was written. The target's own constraints or partitions do not allow that row: change them, mend the source, or leave its key out.",
  });
}
