import type { Blocker } from "./plan.ts";
import type { KeyMatch, PatchStep } from "./row-patch.ts";
import type { Stamp } from "./row-values.ts";

/** What a load's planner has staged. The steps wait for the keys' states and the run's stamp. */
export interface Planned {
  readonly key: KeyMatch;
  /** The table of changes. */
  readonly changes: string;
  /** The keys to be written. */
  readonly keys: string;
  /** The table with the values of the rows to be written, as v1 …. */
  readonly values: string;
  readonly present?: string;
  /** Every change is an insert of one row, and there are this many. */
  readonly allNew?: number;
  readonly sourceRows: readonly number[];
  readonly blockers: readonly Blocker[];
  steps(stamp: Stamp, states: string | undefined): PatchStep[];
}
