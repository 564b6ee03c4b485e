import type { Blocker } from "./plan.ts";
import type { Load } from "./resolve/load.ts";
import type { KeyMatch, PatchStep } from "./row-patch.ts";
import type { Stamp } from "./row-values.ts";
import type { Stage } from "./stage.ts";
import type { Schedule } from "./time/schedule.ts";

/** What a load's planner has staged. The steps wait for the keys' states and the run's stamp. */
export interface Planned {
  readonly key: KeyMatch;
  /** The table of changes. */
  readonly changes: string;
  /** See `StagedChanges`. */
  readonly marked?: boolean;
  /** The keys to be written. */
  readonly keys: string;
  /** The table with the values of the rows to be written, as v1 …. */
  readonly values: string;
  readonly present?: string;
  /** Every change is an insert of one row, and there are this many. */
  readonly allNew?: number;
  readonly sourceRows: readonly number[];
  readonly blockers: readonly Blocker[];
  /** Columns in which NULL stands for values that do not fit. */
  readonly unfit?: readonly string[];
  steps(stamp: Stamp, states: string | undefined): PatchStep[];
}

/** What every planner works with. */
export interface Planning {
  readonly stage: Stage;
  readonly load: Load;
  readonly schedule: Schedule;
  /** From `sourceSide`. */
  readonly source: string;
  readonly hasRows: boolean;
  /** A person will read the plan. */
  readonly reviewed: boolean;
  /** A first load may read its source in place (see `StagingOptions`). */
  readonly unstaged: boolean;
  /** The type of `old`. */
  readonly rowType: string;
}
