import type { Load } from "../load/load.ts";
import type { Schedule } from "../load/schedule.ts";
import { nullOf } from "../load/source-side.ts";
import type { Stage } from "../patch/stage.ts";
import type { KeyMatch, PatchStep } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { stageAs } from "../table/comparing.ts";
import type { Stamp } from "./row-values.ts";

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

/** A skipped load still has the one form, so that nothing downstream needs a case of its own. */
export async function planNothing({ stage, load, rowType }: Planning, purpose: string): Promise<Planned> {
  const columns = [
    `0::bigint AS id, 0::bigint AS key_id, now() AS at, ''::text AS kind, NULL::${rowType} AS old`,
    ...stageAs(load.keyColumns, nullOf, "k"),
    ...stageAs(load.storedColumns, nullOf, "v"),
  ];
  const { name } = await stage.table(purpose, `SELECT ${columns.join(", ")} LIMIT 0`);
  const key = { columns: load.keyColumns, nullable: [] };
  return { key, changes: name, keys: name, values: name, sourceRows: [], blockers: [], steps: () => [] };
}

/** What is left to work out once the source is read and its keys are known. */
export type Rewritten = Pick<Planned, "changes" | "keys" | "values" | "present" | "steps">;
