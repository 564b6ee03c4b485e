import { Refusal } from "../refusal.ts";
import { isCode, sqlTokens } from "../text/sql-tokens.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Access, Connection, Result } from "../warehouse/warehouse.ts";
import { untilEnough } from "./until-enough.ts";

export interface Statement {
  readonly sql: string;
  readonly mayWrite: boolean;
  /** Takes each batch, and says whether more rows are wanted. A statement that may write is read to its end anyway. */
  onBatch(batch: Result): Promise<boolean>;
  onNotice(text: string): void;
}

export interface StatementResult {
  /** `INSERT 3`, `CREATE TABLE`, `BEGIN`; empty for a plain query. */
  readonly tag: string;
  /** Every row was read. */
  readonly all: boolean;
  /** Changes when the lane has reconnected. */
  readonly session: number;
}

/** These cannot write, and some must come before a transaction's first query. */
const controlsTransaction =
  /^(begin|start|end|abort|savepoint|release|(commit|rollback)(?! prepared)|set (local |session )?transaction)\b/;
/** These may send rows before they are committed. Some of the others refuse to run in a transaction. */
const mayReturnRows = /^(\(|select|with|insert|update|delete|merge|values|table|execute|explain|copy)/;
const objectKind = /\b(table|view|index|schema|function|procedure|sequence|type|trigger|role|database|extension)\b/;

/** Once a transaction has run a query, the server refuses to make it read-write. */
const pinReadOnly = "SET TRANSACTION READ ONLY; SELECT 1";
const writeOn = "The REPL is read-only. To allow writes, type \\write on";

function openingWords(sql: string): string {
  const words = sqlTokens(sql.slice(0, 10_000)).filter(isCode).slice(0, 6);
  return words.map(({ text }) => text.toLowerCase()).join(" ");
}

function tagOf({ command, rowCount, fields }: Result, opening: string, returned: number): string {
  const count = fields.length > 0 ? returned : rowCount;
  if (/^(INSERT|UPDATE|DELETE|MERGE|COPY)$/.test(command)) return `${command} ${count}`;
  if (fields.length > 0) return "";
  if (command === "SELECT") return `SELECT ${count}`;
  const kind = /^(CREATE|DROP|ALTER)$/.test(command) ? objectKind.exec(opening)?.[0] : undefined;
  return kind ? `${command} ${kind.toUpperCase()}` : command;
}

async function execute(db: Connection, { sql, mayWrite, onBatch }: Statement): Promise<StatementResult> {
  const opening = openingWords(sql);
  let [tag, returned] = ["", 0];
  const all = await untilEnough((enough) =>
    db.stream(sql, async (batch) => {
      returned += batch.rows.length;
      tag = tagOf(batch, opening, returned);
      if (!(await onBatch(batch)) && !mayWrite) enough();
    }),
  );
  return { tag, all, session: db.session };
}

/** Before PostgreSQL 16, a RESET inside the statement lifts read-only. A transaction that wrote has an id. */
async function readOnly<T>(db: Connection, work: () => Promise<T>): Promise<T> {
  const result = await work().catch((error: unknown) => {
    const [problem] = error instanceof SqlError && /^2500[16]$/.test(error.sqlState) ? error.problems : [];
    throw problem ? new Refusal({ ...problem, code: "read_only", fix: writeOn }) : error;
  });
  const { rows } = await db.query("SELECT pg_catalog.pg_current_xact_id_if_assigned()");
  if (rows[0]?.[0] === null) return result;
  await db.script("ROLLBACK");
  throw new Refusal({
    code: "read_only",
    cause: "That began to write, so its transaction was rolled back.",
    fix: writeOn,
  });
}

/** The statement commits by itself, so yore cannot know whether it had finished. */
function withDoubt(error: unknown): never {
  const [problem] =
    error instanceof Refusal && (error.has("cancelled") || error.has("connection_lost")) ? error.problems : [];
  if (!problem) throw error;
  const fix = "If the statement had just finished, it took effect. Look before you run it again.";
  throw new Refusal({ ...problem, fix, retryable: false }, "failed");
}

/** Read-only is set anew for each statement, so no setting and no reconnect can lose it. */
function guarded<T>(
  { warehouse, signal }: Access,
  { sql, mayWrite, onNotice }: Omit<Statement, "onBatch">,
  run: (db: Connection) => Promise<T>,
): Promise<T> {
  const opening = openingWords(sql);
  return warehouse.use("repl", signal, async (db) => {
    db.onNotice(onNotice);
    const work = (): Promise<T> => run(db);
    const isIdle = warehouse.replTransaction() === "idle";
    if (controlsTransaction.test(opening)) return work().catch(withDoubt);
    if (!isIdle && mayWrite) return work();
    if (!isIdle) {
      await db.script(pinReadOnly);
      return readOnly(db, work);
    }
    if (!mayWrite) return db.transaction(() => readOnly(db, work), `BEGIN; ${pinReadOnly}`);
    return mayReturnRows.test(opening) ? db.transaction(work, "BEGIN") : work().catch(withDoubt);
  });
}

/** Runs one of the user's statements. */
export function runStatement(access: Access, statement: Statement): Promise<StatementResult> {
  return guarded(access, statement, (db) => execute(db, statement));
}

/** Runs a user's COPY TO STDOUT, and gives its row count. */
export function runCopy(
  access: Access,
  statement: Omit<Statement, "onBatch">,
  each: (bytes: Buffer) => Promise<void>,
): Promise<number> {
  return guarded(access, statement, (db) => db.copyOut(statement.sql, each));
}
