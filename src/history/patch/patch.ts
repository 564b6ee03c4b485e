import type { Column } from "../../warehouse/catalog/table.ts";
import type { Scratch } from "../../warehouse/scratch.ts";
import type { Load } from "../load/load.ts";
import type { Schedule } from "../load/schedule.ts";
import type { Target } from "../table/target.ts";
import type { Stage } from "./stage.ts";
import type { StagedChanges } from "./staged-changes.ts";
import type { KeyMatch, PatchStep } from "./steps.ts";
import type { Blocker, PlanSummary, RowCounts } from "./summary.ts";

/** What a planner yields, be it for a plain load, a backfill, a replay or an undo. */
export interface Patch {
  readonly key: KeyMatch;
  readonly changes: StagedChanges;
  readonly steps: readonly PatchStep[];
  /** A relation of the keys to be written, with `key_id` and k1 …. */
  readonly keys: string;
  /** What those keys' rows were like (see key-states.ts). There is none while the target has no rows. */
  readonly states: string | undefined;
  /** A table of the `key_id`s whose present would change. */
  readonly present?: string;
}

interface Common extends Patch {
  readonly stage: Stage;
  readonly target: Target;
  /** The target's columns, technical ones aside, once the plan is applied. */
  readonly columns: readonly Column[];
  /** Those that no leaving out can lift. */
  readonly blockers: readonly Blocker[];
  readonly notices: readonly string[];
}

export interface StagedLoad extends Common {
  readonly kind: "load";
  readonly load: Load;
  readonly schedule: Schedule;
  readonly skipped: boolean;
  /** For each snapshot, its rows in scope. */
  readonly sourceRows: readonly number[];
  /** Columns in which NULL stands for values that do not fit. */
  readonly unfit: readonly string[];
  readonly targetWasEmpty: boolean;
  /** Every change is an insert of one row, and there are this many, so none need be counted. */
  readonly allNew: number | undefined;
  /** Its changes are a view of the source. */
  readonly unstaged: boolean;
  /** The latest time in a table that yore now loads for the first time. */
  readonly adoptedUntil: string | null;
  readonly openEnd: string | null;
  /** The run must first install pgcrypto, into this schema. */
  readonly installsPgcrypto: string | undefined;
  /** Settings that the hashes are computed under. */
  readonly hashSettings: readonly string[] | undefined;
  readonly missingSchemas: readonly string[];
  /** The statements that index a target still to be created. */
  readonly indexes: readonly string[];
}

export interface StagedUndo extends Common {
  readonly kind: "undo";
  /** The run that wrote, then the no-change runs after it. */
  readonly undoes: readonly number[];
  readonly at: string;
  readonly until: string | null;
  readonly rows: RowCounts;
  readonly dropsColumns: readonly string[];
}

export type StagedPlan = StagedLoad | StagedUndo;

/** A staged plan with the keys left out of it, and what that comes to. */
export interface ReviewedPlan {
  readonly staged: StagedPlan;
  /** A table of `key_id`s, once any key has been left out. */
  readonly leftOut: string | undefined;
  /** The rows of each step. */
  readonly stepCounts: readonly number[];
  readonly summary: PlanSummary;
}

export interface StagingOptions {
  /** A person will read the plan while no lock is held, so what it saw of the target must be checked again. */
  readonly reviewed: boolean;
  /**
   * A load that creates its target need not stage a copy of the source. The new unique index then finds any duplicate
   * key, and the row count any concurrent write; on either, the caller must plan again without this.
   */
  readonly mayReadInPlace?: boolean;
  /** For what the source stages. A view among it would keep the source from being altered, so it goes first. */
  readonly sourceScratch: Scratch;
}

/** Stages a load or an undo, inside a transaction that the caller has opened. */
export type Stager = (stage: Stage, staging: StagingOptions) => Promise<StagedPlan>;
