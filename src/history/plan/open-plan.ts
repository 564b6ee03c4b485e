import { Refusal } from "../../refusal.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { cancelled, connectionLost } from "../../warehouse/interruptions.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { TableName } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Cell, Connection } from "../../warehouse/warehouse.ts";
import { endWithClient } from "../apply/lock.ts";
import { requireTemp } from "../apply/rights.ts";
import { refuseIfStale } from "../apply/staleness.ts";
import { statementsOf } from "../apply/statements.ts";
import { writePlan } from "../apply/write.ts";
import { ONE_AT_A_TIME } from "../load/cluster.ts";
import type { ChangeFilter, ChangeSet } from "../patch/change.ts";
import { changeSet } from "../patch/change-set.ts";
import type { Patch, ReviewedPatch, Stager } from "../patch/patch.ts";
import { Stage } from "../patch/stage.ts";
import { changeKey } from "../patch/staged-changes.ts";
import { copyRows, rehearse } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { readTimeline, type Timeline } from "../read/timeline.ts";
import type { Write } from "../saved/plan-file.ts";
import { keyIs, named } from "../table/comparing.ts";
import { beginHistory, historySettings } from "../table/settings.ts";
import type { History } from "../table/target.ts";
import { type Choice, choose, leaveOutAsStated } from "./leave-out.ts";
import { inOneSnapshot } from "./one-snapshot.ts";
import type { Plan } from "./plan.ts";
import { reviewPatch } from "./review.ts";

const NO_TOKEN = "00000000-0000-0000-0000-000000000000";

interface Held {
  readonly plan: ReviewedPatch;
  readonly session: number;
}

/** A plan for a person to read. */
export async function openPlan(access: Access, stager: Stager): Promise<Plan> {
  return new PlanHandle(stager, await stageForReview(access, stager, []));
}

/** One snapshot serves all of planning, since no lock keeps the target still. */
async function stageForReview(access: Access, stager: Stager, choices: readonly Choice[]): Promise<Held> {
  const stageAll = async (db: Connection, mayStartAgain: boolean): Promise<Held> => {
    await endWithClient(db, access);
    await requireTemp(db);
    const sourceScratch = new Scratch();
    const patch: Patch & { readonly leftOut?: string } = await stager(new Stage(db, new Scratch(), access.progress), {
      previewed: true,
      mayStartAgain,
      sourceScratch,
    });
    await sourceScratch.drop(db);
    access.progress("Counting changes");
    // A saved plan brings its own.
    let leftOut = patch.leftOut ?? (await leaveOutAsStated(db, patch));
    for (const choice of choices) leftOut = await choose(db, patch, leftOut, choice);
    return { plan: await reviewPatch(db, patch, leftOut), session: db.session };
  };
  try {
    return await access.warehouse.use("plan", access.signal, (db) =>
      inOneSnapshot(db, (isFirst) => stageAll(db, isFirst)),
    );
  } catch (error) {
    if (!isConnectionLost(error)) throw error;
    throw access.signal.aborted ? cancelled() : lostWhilePlanning(error);
  }
}

/** A plan's own COMMIT keeps nothing that lasts, so its fate is never in doubt. */
function lostWhilePlanning(error: Refusal): Refusal {
  return error.has("commit_unknown") ? connectionLost("while planning") : error;
}

function planLost(): Refusal {
  const cause = "The plan was lost with its connection. Nothing was written.";
  return new Refusal({ code: "plan_lost", cause, fix: "Plan again.", retryable: true });
}

class PlanHandle implements Plan {
  readonly changes: ChangeSet;
  private readonly choices: Choice[] = [];

  constructor(
    private readonly stager: Stager,
    private held: Held,
  ) {
    this.changes = changeSet({
      staged: () => ({ ...this.held.plan.patch.changes, leftOut: this.held.plan.leftOut }),
      scratch: () => this.held.plan.patch.stage.scratch,
      run: (access, work) => this.onItsSession(access, work),
    });
  }

  get summary(): PlanSummary {
    return this.held.plan.summary;
  }

  get definition(): string {
    return this.held.plan.patch.entry.definition ?? "";
  }

  async leaveOut(access: Access, filter: ChangeFilter, leave: boolean): Promise<PlanSummary> {
    const choice = { filter, leave };
    const plan = await this.onItsSession(access, async (db) => {
      const { patch, leftOut } = this.held.plan;
      return reviewPatch(db, patch, await choose(db, patch, leftOut, choice));
    });
    this.held = { ...this.held, plan };
    this.choices.push(choice);
    return this.summary;
  }

  timelines(access: Access, key: readonly Cell[]): Promise<{ before: Timeline; after: Timeline }> {
    return this.onItsSession(access, (db) => timelinesOf(db, this.held.plan, key));
  }

  sql(): string {
    const { plan } = this.held;
    const writes = statementsOf(plan, NO_TOKEN).map(({ title, sql }) => (title ? `-- ${title}\n${sql}` : sql));
    const staging = [
      `-- Planning\n${historySettings(plan.summary.timeZone, plan.patch.target.workMem).replaceAll("; ", ";\n")}`,
      ...plan.patch.stage.statements,
    ];
    return [...staging, ...writes].map((sql) => `${sql};\n`).join("\n");
  }

  async replan(access: Access): Promise<PlanSummary> {
    const held = await stageForReview(access, this.stager, this.choices);
    await this.dispose(access);
    this.held = held;
    return this.summary;
  }

  async save(access: Access, write: Write): Promise<string> {
    const { savePatch } = await import("../saved/save.ts");
    return this.onItsSession(access, (db) => savePatch(db, this.held.plan, write), "ISOLATION LEVEL REPEATABLE READ");
  }

  async write(access: Access, lockTimeout: number): Promise<number> {
    const { plan, session } = this.held;
    const { target } = plan.patch;
    let writing = false;
    await writePlan(access, lockTimeout, {
      async begin(db: Connection): Promise<TableName> {
        if (db.session !== session) throw planLost();
        await db.script(historySettings(target.timeZone, target.workMem));
        if (plan.patch.ddl.shared?.length) await db.script(ONE_AT_A_TIME);
        writing = true;
        return target.name;
      },
      async prepare(db: Connection): Promise<ReviewedPatch> {
        access.progress("Checking that nothing has moved");
        await refuseIfStale(db, plan);
        return plan;
      },
    }).catch((error: unknown) => {
      throw !writing && isConnectionLost(error) ? planLost() : explainPooler(error);
    });
    return target.ledger.lastRun + 1;
  }

  /** Never fails: whatever is left behind goes with the session. */
  async dispose(access: Access): Promise<void> {
    const { scratch } = this.held.plan.patch.stage;
    await this.onItsSession(access, (db) => scratch.drop(db)).catch(() => undefined);
  }

  private async onItsSession<T>(access: Access, work: (db: Connection) => Promise<T>, mode?: string): Promise<T> {
    try {
      return await access.warehouse.use("plan", access.signal, (db) => {
        if (db.session !== this.held.session) throw planLost();
        return db.transaction(
          () => work(db),
          beginHistory(this.summary.timeZone, mode, this.held.plan.patch.target.workMem),
        );
      });
    } catch (error) {
      throw isConnectionLost(error) ? planLost() : explainPooler(error);
    }
  }
}

/** The connection is the same, yet the plan's temporary tables are not there. */
function explainPooler(error: unknown): unknown {
  const missing = error instanceof SqlError && ["42P01", "3F000"].includes(error.sqlState);
  if (!missing || !error.serverMessage.includes("pg_temp")) return error;
  return new Refusal({
    code: "transaction_pooler",
    cause: "The plan is in another server session, as happens behind a transaction pooler. Nothing was written.",
    fix: "Connect directly or through a session pool. apply --yes and undo --yes work as it is.",
  });
}

function isConnectionLost(error: unknown): error is Refusal {
  return error instanceof Refusal && (error.has("connection_lost") || error.has("commit_unknown"));
}

async function timelinesOf(
  db: Connection,
  { patch, leftOut }: ReviewedPatch,
  key: readonly Cell[],
): Promise<{ before: Timeline; after: Timeline }> {
  const { target, columns, changes } = patch;
  const { keyColumns } = changes;
  // A repair's changes show technical columns too.
  const valueColumns = changes.valueColumns.filter(({ name }) => columns.some((column) => column.name === name));
  const toBeCreated: Table = {
    ...target.name,
    oid: "0",
    kind: "table",
    columns,
    uniqueKeys: [],
    estimatedRows: null,
    rowSecurity: false,
    referenced: false,
    comment: null,
  };
  const history: History = { ...target, table: target.table ?? toBeCreated, keyColumns, valueColumns };
  const copy = patch.stage.scratch.sql("one_key");
  await copyRows(
    db,
    target,
    columns,
    copy,
    (list, table) => `SELECT ${list} FROM ${table} t WHERE ${keyIs(keyColumns, named("t"), key)}`,
  );
  const before = await readTimeline(db, history, key, { from: copy });
  await rehearse(db, patch, { table: copy, leftOut, only: keyIs(keyColumns, changeKey, key) });
  const after = await readTimeline(db, history, key, { from: copy });
  await db.query(`DROP TABLE ${copy}`);
  return { before, after };
}
