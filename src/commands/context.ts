import type { PlanSummary } from "../history/plan/plan.ts";
import type { Access } from "../warehouse/warehouse.ts";

/** What the session store keeps of a plan, run or undo: codes and counts, never rows. */
export interface Outcome {
  readonly action: "plan" | "apply" | "undo";
  readonly target: string;
  /** As YAML. */
  readonly definition: string;
  /** `planned`, `applied`, `skipped`, or the code of the refusal. */
  readonly outcome: string;
  readonly run?: number;
  readonly counts?: PlanSummary["counts"];
  readonly milliseconds: number;
}

/** It never throws: a load works without its session store. */
export interface Recorder {
  recordOutcome(outcome: Outcome): void;
}

/** What every command is given, by the CLI, the REPL or a screen. */
export interface Context extends Access {
  /** Asks whether to write what the summary says. `replanned` means that an earlier answer no longer holds. */
  confirm(summary: PlanSummary, replanned: boolean): Promise<boolean>;
  readonly recorder: Recorder;
}
