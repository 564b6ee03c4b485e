/** What the source says of each key that may change. */
import { comparePass } from "../../planners/compare.ts";
import type { Planning } from "../../planners/planner.ts";

export interface SourceRuns {
  /** k1 …, v1 …, and the `first` and `last` slot of each run of snapshots in which a key has the same values. */
  readonly runs: string;
  /** k1 … of keys that the source lacks, where those are known already. */
  readonly gone: string | undefined;
  readonly sourceRows: readonly number[];
  readonly hasDuplicates: boolean;
}

/** One snapshot: the same pass as a plain load's, so that only keys that differ are worked on further. */
export async function readSnapshot(planning: Planning): Promise<SourceRuns> {
  const { table, sourceRows, hasDuplicates } = await comparePass(planning, "compared");
  return {
    runs: `(SELECT *, 0 AS first, 0 AS last FROM ${table} WHERE kind <> 'deleted')`,
    gone: `(SELECT * FROM ${table} WHERE kind = 'deleted')`,
    sourceRows: [sourceRows],
    hasDuplicates,
  };
}
