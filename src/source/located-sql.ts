import { Refusal } from "../refusal.ts";
import { suggestTable } from "../warehouse/catalog/describe-table.ts";
import { embedded } from "../warehouse/sql.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Connection } from "../warehouse/warehouse.ts";

const excerpt = /\nLINE (\d+)(.*\n *\^)/;

/** A definition's SELECT in brackets, starting on the statement's second line, as `locatedError` expects. */
export function onOwnLines(select: string): string {
  return embedded(`\n${select}`);
}

/**
 * The server's complaint about a definition's SQL, with its place in the file. Where the statement was made with
 * `onOwnLines` its lines are counted from the SELECT's first; any other's would mislead, and are left out.
 * The transaction must have been rolled back to before the error.
 */
export async function locatedError(
  db: Connection,
  error: unknown,
  where: string,
  hasOwnLines: boolean,
): Promise<unknown> {
  if (!(error instanceof SqlError)) return error;
  const renumber = (_: string, line: string, rest: string): string =>
    hasOwnLines ? `\nLINE ${String(Number(line) - 1).padStart(line.length)}${rest}` : "";
  const nearest = await nearestTable(db, error);
  const problems = error.problems.map((problem) => ({
    ...problem,
    cause: `${where}: ${problem.cause.replace(excerpt, renumber)}${nearest && "\n"}`,
    fix: problem.fix || nearest,
  }));
  return new Refusal(problems, error.status);
}

/** The server suggests columns itself, but no tables. */
async function nearestTable(db: Connection, { sqlState, serverMessage }: SqlError): Promise<string> {
  const [, schema = "public", name] = /^relation "(?:(.*)\.)?(.*)"/.exec(serverMessage) ?? [];
  return sqlState === "42P01" && name ? suggestTable(db, { schema, name }) : "";
}
