import type { Column } from "../../warehouse/catalog/table.ts";
import type { Scratch } from "../../warehouse/scratch.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Counts, StoredLoad } from "../ledger/entries.ts";
import type { Storage } from "../ledger/storage.ts";
import type { StoredShape } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";
import type { Stage } from "./stage.ts";
import type { StagedChanges, Tally } from "./staged-changes.ts";
import type { KeyMatch, PatchStep } from "./steps.ts";
import type { PlanSummary } from "./summary.ts";

/** A statement of a run. All of them are known beforehand, so that `plan --sql` shows what apply runs. */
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

/** What every planner yields. Review, apply, undo data and the ledger work from it alone. */
export interface Patch {
  readonly stage: Stage;
  readonly target: Target;
  readonly key: KeyMatch;
  /** The target's columns, technical ones aside, once it is applied. */
  readonly columns: readonly Column[];
  readonly changes: StagedChanges;
  readonly steps: readonly PatchStep[];
  /** A relation of the keys to be written, with `key_id` and k1 …. */
  readonly keys: string;
  /** What those keys' rows were like (see key-states.ts). There is none while the target has no rows. */
  readonly states: string | undefined;
  /** See `KeyStates`. */
  readonly rowPrints?: string;
  /** A relation with the `key_id` of each key whose present would change, and the `kind` of that change. */
  readonly present?: string;
  /** A relation of what to remember: `key_id`, k1 … and the columns of ledger/memory.ts. */
  readonly memory?: string;
  /** Every change is an insert of one row, and there are this many, so none need be counted. */
  readonly allNew?: number;
  /** Its changes are a view of the source: see `StagingOptions`. */
  readonly unstaged?: boolean;
  /** What makes room for the steps, and what follows them. */
  readonly ddl: PatchDdl;
  /** What its summary says whichever keys are left out. */
  readonly about: Pick<PlanSummary, "kind" | "source" | "at"> & Partial<PlanSummary>;
  /** What its ledger entry holds beside the summary. */
  readonly entry: PatchEntry;
  /** A user's condition that picks keys to leave out. */
  readonly leaveOut?: string;
  /** The parts of its summary that follow from the keys that are kept. Blockers add to those of `about`. */
  judge?(db: Connection, measured: Measured): Promise<Partial<PlanSummary>>;
}

export interface PatchDdl {
  /** Creates what other targets may share, so first runs take turns at it. */
  readonly shared?: readonly string[];
  readonly before?: readonly string[];
  readonly after?: readonly Statement[];
  /** Runs after the ledger's entry is written, as it takes away names that the run uses. */
  readonly last?: readonly Statement[];
  /** The columns that `before` adds to a target that exists, which an undo drops again. */
  readonly addedColumns?: readonly string[];
  /** Only the target's owner can run it, and it counts as writing even with no row. */
  readonly altersTable?: boolean;
  readonly installsPgcrypto?: boolean;
}

export interface PatchEntry {
  readonly shape: StoredShape;
  /** The key's names, where the run changes them. */
  readonly keyColumns?: readonly string[];
  /** It keeps undo data. */
  readonly undoable: boolean;
  /** As YAML. */
  readonly definition?: string;
  readonly runId?: string;
  readonly withDelete?: boolean;
  /** These two line up with the summary's `loads`. */
  readonly bounds?: readonly StoredLoad["bound"][];
  readonly unread?: readonly Pick<StoredLoad, "lacks" | "spared">[];
  readonly adoptedUntil?: string;
}

/** What a patch comes to, once some keys are left out of it. */
export interface Measured {
  /** A table of `key_id`s, once any key has been left out. */
  readonly leftOut: string | undefined;
  /** For each time where the patch is a replay. */
  readonly tallies: readonly Tally[];
  /** How many keys' present would change, by kind. */
  readonly present: Counts | undefined;
}

/** A patch with the keys left out of it, and what that comes to. */
export interface ReviewedPatch extends Pick<Measured, "leftOut"> {
  readonly patch: Patch;
  /** The rows of each step. */
  readonly stepCounts: readonly number[];
  readonly remembers: boolean;
  /** What yore's own tables need first. */
  readonly storage?: Storage;
  /** The target has triggers or rules. */
  readonly hasTriggers?: boolean;
  readonly summary: PlanSummary;
}

export interface StagingOptions {
  /** A person will read the plan while no lock is held, so what it saw of the target must be checked again. */
  readonly previewed: boolean;
  /**
   * A load that creates its target need not stage a copy of the source. The new unique index then finds any duplicate
   * key, and the row count any concurrent write; on either, the caller must plan again without this.
   */
  readonly mayReadInPlace?: boolean;
  /** The caller answers `table_replaced` with a new transaction, in which it no longer sets this. */
  readonly mayStartAgain?: boolean;
  /** For what the source stages. A view among it would keep the source from being altered, so it goes first. */
  readonly sourceScratch: Scratch;
}

/** Stages a patch, inside a transaction that the caller has opened. */
export type Stager = (stage: Stage, staging: StagingOptions) => Promise<Patch>;
