import { type Problem, Refusal } from "../refusal.ts";
import type { Connection } from "./warehouse.ts";

/** The fields of the server's error message that yore reads. */
export interface ServerError {
  readonly message: string;
  readonly code?: string;
  readonly detail?: string;
  readonly hint?: string;
  /** Counted in characters, from 1. */
  readonly position?: string;
  readonly where?: string;
}

type Advice = Omit<Problem, "cause">;

const TRY_AGAIN: Advice = { code: "transaction_conflict", fix: "Run it again.", retryable: true };

/** The server itself reports these, of a cluster's worker or a foreign server. */
const OTHER_SERVER: Advice = { code: "sql_error", fix: "Run it again when that server is back.", retryable: true };

const ADVICE: Readonly<Record<string, Advice>> = {
  "08001": OTHER_SERVER,
  "08006": OTHER_SERVER,
  "25006": { code: "read_only", fix: "This transaction or server is read-only." },
  "40001": TRY_AGAIN,
  "40P01": TRY_AGAIN,
  "42501": { code: "permission_denied", fix: "Ask the owner for this right, or connect as another role." },
  "53100": { code: "disk_full", fix: "Free some space on the server, then run it again.", retryable: true },
  "55P03": { code: "lock_timeout", fix: "Run it again when the other session is done.", retryable: true },
  "57014": {
    code: "statement_timeout",
    fix: "The server stopped the statement. Ask for less, or raise statement_timeout.",
    retryable: true,
  },
};

const EXCERPT_REACH = 36;

/** A statement that the server rejected. */
export class SqlError extends Refusal {
  readonly sqlState: string;
  readonly serverMessage: string;
  readonly detail: string | undefined;
  readonly hint: string | undefined;
  /** The fault is in the statement's text, not in a value that it read. */
  readonly inStatement: boolean;
  /** The server's CONTEXT line. */
  readonly where: string | undefined;

  constructor(error: ServerError, sql: string, advice: Advice | undefined = ADVICE[error.code ?? ""]) {
    const cause = [
      `${error.message} (SQLSTATE ${error.code}).`,
      error.position && excerpt(sql, Number(error.position)),
      error.detail,
    ];
    const fix = error.hint ?? advice?.fix ?? "";
    const lines = cause.filter(Boolean);
    // A fix is printed straight after its cause, and would otherwise share a line with the caret.
    const ending = error.position && !error.detail && fix ? "\n" : "";
    super({ code: "sql_error", ...advice, cause: lines.join("\n") + ending, fix }, "failed");
    this.name = "SqlError";
    this.sqlState = error.code ?? "";
    this.serverMessage = error.message;
    this.detail = error.detail;
    this.hint = error.hint;
    this.inStatement = error.position !== undefined;
    this.where = error.where;
  }
}

/** The line at a position, cut to fit a screen, with a caret under the place. */
function excerpt(sql: string, position: number): string {
  // Masked before cutting, which could part a password from its keyword. The length stays, for the caret.
  const masked = sql.replace(
    /(password\s*=?\s*e?')((?:[^']|'')*)/gi,
    (_: string, lead: string, secret: string): string => lead + secret.replace(/./gu, "*"),
  );
  const characters = [...masked.replace(/[\t\r]/g, " ")];
  const linesBefore = characters
    .slice(0, position - 1)
    .join("")
    .split("\n");
  const before = linesBefore.at(-1) ?? "";
  const after =
    characters
      .slice(position - 1)
      .join("")
      .split("\n", 1)[0] ?? "";
  const left = before.length > EXCERPT_REACH ? `…${before.slice(-EXCERPT_REACH)}` : before;
  const right = after.length > EXCERPT_REACH ? `${after.slice(0, EXCERPT_REACH)}…` : after;
  const lead = `LINE ${linesBefore.length}: ${left}`;
  return `${lead}${right}\n${" ".repeat([...lead].length)}^`;
}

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
