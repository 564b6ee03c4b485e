import { randomUUID } from "node:crypto";
import { Refusal } from "../../refusal.ts";
import { displayName, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import type { ReviewedPatch } from "../patch/patch.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { endWithClient, heldUp, lockRuns, lockTable, targetLocked } from "./lock.ts";
import { referencedRows } from "./referenced-rows.ts";
import { phasesOf, runStatements } from "./statements.ts";
import { landingAsPlanned } from "./triggers.ts";
import { lacksSharedMemory, NO_WORKERS_SQL } from "./workers.ts";

/** The rows of a blocker do not outlive the transaction, so a refusal has only its words. */
function refuse(problems: PlanSummary["blockers"]): void {
  if (problems.length > 0) throw new Refusal(problems.map(({ rows: _, ...problem }) => problem));
}

export function refuseUnlessWritable({ blockers, missingRights, guards }: PlanSummary, force: boolean): void {
  refuse([...blockers, ...missingRights, ...(force ? [] : guards)]);
}

/** What differs between a previewed run and an unattended one. All of it happens inside the run's transaction. */
export interface RunSteps {
  /** Gives the target to lock. */
  begin(db: Connection): Promise<TableName>;
  /** Slow work for which other runs must wait, and other writers need not. */
  gather?(db: Connection, target: TableName): Promise<void>;
  /** With the target locked, gives the plan to write. */
  prepare(db: Connection): Promise<ReviewedPatch>;
  /** Just before the commit. */
  tidy?(db: Connection): Promise<void>;
}

/** What a run tries first, and gives up when it starts again. */
interface Shortcuts {
  readonly spareVacuum: boolean;
  readonly parallel: boolean;
}

class NeedsLock extends Error {}

/** One run is one transaction. Gives the plan that was written. */
export async function writePlan(
  access: Access,
  lockTimeout: number,
  steps: RunSteps,
  shortcuts: Shortcuts = { spareVacuum: true, parallel: true },
): Promise<ReviewedPatch> {
  const token = randomUUID();
  let target: TableName | undefined;
  let explainWait = targetLocked;
  let written: ReviewedPatch | undefined;
  const locking = async <T>(lock: () => Promise<T>): Promise<T> => {
    explainWait = targetLocked;
    const result = await lock();
    explainWait = heldUp;
    return result;
  };
  const write = async (db: Connection): Promise<ReviewedPatch> => {
    await endWithClient(db, access);
    if (!shortcuts.parallel) await db.script(NO_WORKERS_SQL);
    const name = await steps.begin(db);
    target = name;
    await locking(() => lockRuns(db, access, name, lockTimeout));
    await steps.gather?.(db, name);
    const locked = await locking(() => lockTable(db, name, shortcuts.spareVacuum));
    const plan = await steps.prepare(db);
    if (!locked && plan.summary.writes) throw new NeedsLock();
    refuse(await referencedRows(db, plan, true));
    const { setUp, rows, rest } = phasesOf(plan, token);
    await runStatements(db, access, setUp);
    await landingAsPlanned(db, plan, () => runStatements(db, access, rows));
    await runStatements(db, access, rest);
    await steps.tidy?.(db);
    access.progress("Committing");
    written = plan;
    return plan;
  };
  const writeOrNameBlocker = (db: Connection): Promise<ReviewedPatch> =>
    db
      .transaction(() => write(db))
      .catch(async (error: unknown) => {
        if (!target || !(error instanceof SqlError) || error.sqlState !== "55P03") throw error;
        throw await explainWait(db, target, lockTimeout);
      });
  try {
    return await access.warehouse.use("plan", access.signal, writeOrNameBlocker);
  } catch (error) {
    if (error instanceof NeedsLock) return writePlan(access, lockTimeout, steps, { ...shortcuts, spareVacuum: false });
    if (shortcuts.parallel && lacksSharedMemory(error))
      return writePlan(access, lockTimeout, steps, { ...shortcuts, parallel: false });
    if (!written || !(error instanceof Refusal) || !error.has("commit_unknown")) throw error;
    return settle(access, written, token, lockTimeout);
  }
}

/** The connection broke during COMMIT. Once the old session has let go of the target, the ledger knows the answer. */
async function settle(access: Access, plan: ReviewedPatch, token: string, lockTimeout: number): Promise<ReviewedPatch> {
  const { name, ledger } = plan.patch.target;
  const landed = async (db: Connection): Promise<boolean> => {
    await endWithClient(db, access);
    await lockRuns(db, access, name, lockTimeout);
    const { rows } = await db.query("SELECT to_regclass($1)", [qualified(ledger.runs)]);
    const ours = `SELECT FROM ${qualified(ledger.runs)} r WHERE token = ${literal(token)}`;
    return rows[0]?.[0] !== null && (await db.query(ours)).rowCount > 0;
  };
  // The user's cancel is spent: the truth matters more now.
  const found = await access.warehouse
    .use("plan", new AbortController().signal, (db) => db.transaction(() => landed(db)))
    .catch(() => undefined);
  if (found) return plan;
  if (found === false) {
    const cause = "The connection was lost before the run was committed. Nothing was written.";
    throw new Refusal({ code: "connection_lost", cause, fix: "Run it again.", retryable: true }, "failed");
  }
  throw new Refusal(
    {
      code: "commit_unknown",
      cause: `The connection was lost during COMMIT, and the server cannot be asked whether run ${ledger.lastRun + 1} landed. It did so wholly or not at all.`,
      fix: `When the server is back, see: yore runs ${displayName(name)}`,
    },
    "failed",
  );
}
