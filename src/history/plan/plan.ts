import type { Access, Cell } from "../../warehouse/warehouse.ts";
import type { ChangeFilter, ChangeSet } from "../patch/change.ts";
import type { PlanSummary } from "../patch/summary.ts";
import type { Timeline } from "../read/timeline.ts";

/**
 * A run that is worked out but not written. It lives in temporary tables on the plan lane and holds no lock.
 * If that connection is lost, its methods throw the refusal `plan_lost`, and `replan` makes it usable again.
 */
export interface Plan {
  /** A new object after each `leaveOut` or `replan`. */
  readonly summary: PlanSummary;
  readonly changes: ChangeSet;
  /** As YAML; empty for an undo. */
  readonly definition: string;
  /** Leaves out, or takes back in, every key with a change that matches. Returns the new summary. */
  leaveOut(access: Access, filter: ChangeFilter, leave: boolean): Promise<PlanSummary>;
  /** One key's timeline as it is, and as this plan would leave it. */
  timelines(access: Access, key: readonly Cell[]): Promise<{ before: Timeline; after: Timeline }>;
  /** The statements that staged the plan, and those that apply would run. */
  sql(): string;
  /** Plans again from the source as it is now, and leaves the same keys out. */
  replan(access: Access): Promise<PlanSummary>;
  /** Gives `write` a file of the plan as it stands, and resolves with its digest. Nothing lasting is written in the warehouse. */
  save(access: Access, write: (data: string | Buffer) => Promise<void>): Promise<string>;
  /** Writes the plan as it stands, unless the target has moved, and gives the run's number. `applyPlan` asks first. */
  write(access: Access, lockTimeout: number): Promise<number>;
  dispose(access: Access): Promise<void>;
}

/** What an applied plan leaves. */
export interface Receipt {
  readonly run: number;
  readonly summary: PlanSummary;
  readonly milliseconds: number;
}
