import type { Definition } from "../definition/definition.ts";
import {
  DEFAULT_LOCK_TIMEOUT,
  type LoadOptions,
  type Plan,
  type Receipt,
  refuseUnlessWritable,
  type Stager,
  writeUnattended,
} from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import type { Context } from "./context.ts";
import { type Attempt, recorded } from "./record-outcome.ts";

export interface ApplyOptions {
  /** Go past the guards. */
  readonly force?: boolean;
  /** Seconds to wait for another writer. */
  readonly lockTimeout?: number;
}

/** Asks, then writes just what was previewed. A plan lost with its connection is made again, and asked about again. */
export function applyPlan(
  context: Context,
  plan: Plan,
  { force = false, lockTimeout = DEFAULT_LOCK_TIMEOUT }: ApplyOptions = {},
): Promise<Receipt> {
  const { kind, target } = plan.summary;
  const apply = async (replanned: boolean): Promise<Receipt> => {
    refuseInTransaction(context);
    refuseUnlessWritable(plan.summary, force);
    if (!(await context.confirm(plan.summary, replanned))) {
      throw new Refusal({ code: "declined", cause: "Nothing was written.", fix: "" });
    }
    const started = performance.now();
    try {
      const run = await plan.write(context, lockTimeout);
      return { run, summary: plan.summary, milliseconds: performance.now() - started };
    } catch (error) {
      if (!(error instanceof Refusal && error.has("plan_lost"))) throw error;
      await plan.replan(context);
      return apply(true);
    }
  };
  return recorded(context, { action: kind === "undo" ? "undo" : "apply", target, definition: plan.definition }, () =>
    apply(false),
  );
}

/** Plans and writes in one transaction, without asking. */
export function applyUnattended(
  context: Context,
  definition: Definition,
  options: LoadOptions = {},
  apply: ApplyOptions = {},
): Promise<Receipt> {
  const attempt: Attempt = { action: "apply", target: definition.target, definition: definition.yaml };
  return runUnattended(context, attempt, { definition, options }, apply);
}

export function runUnattended(
  context: Context,
  attempt: Attempt,
  planning: Stager | { readonly definition: Definition; readonly options: LoadOptions },
  { force = false, lockTimeout = DEFAULT_LOCK_TIMEOUT }: ApplyOptions,
): Promise<Receipt> {
  return recorded(context, attempt, async () => {
    refuseInTransaction(context);
    const started = performance.now();
    const { patch, summary } = await writeUnattended(context, attempt.target, planning, force, lockTimeout);
    return { run: patch.target.ledger.lastRun + 1, summary, milliseconds: performance.now() - started };
  });
}

/** A run has a connection of its own, so it would miss the REPL's uncommitted rows, or wait on its locks. */
export function refuseInTransaction({ warehouse }: Context): void {
  if (warehouse.replTransaction() === "idle") return;
  throw new Refusal({
    code: "open_transaction",
    cause: "The REPL has an open transaction, whose changes a run would not see.",
    fix: "COMMIT or ROLLBACK first.",
  });
}
