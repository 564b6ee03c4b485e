import { isValueError } from "../../warehouse/sql-error.ts";
import { onCoordinator } from "../load/cluster.ts";
import type { Load, RowShape } from "../load/load.ts";
import { findMisfits } from "../load/misfits.ts";
import type { Schedule } from "../load/schedule.ts";
import type { Convert } from "../load/source-side.ts";
import { refuseUnreadable } from "../load/unreadable.ts";
import type { Patch } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { changeList, nullOf, numbered } from "../patch/staged-changes.ts";
import type { PatchStep } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import type { Stamp } from "./row-values.ts";

/** What every planner works with. */
export interface Work {
  readonly stage: Stage;
  readonly shape: RowShape;
  readonly hasRows: boolean;
  /** A person will read the plan. */
  readonly previewed: boolean;
}

/** The work of a load. */
export interface Loading extends Work {
  readonly load: Load;
  /** How the source's values become the target's. */
  readonly convert: Convert;
}

/** The work of a load of snapshots. */
export interface Planning extends Loading {
  readonly schedule: Schedule;
  /** From `sourceSide`. */
  readonly source: string;
}

/** What a planner has staged. The steps wait for the keys' states and the run's stamp. */
export interface Planned extends Pick<Patch, "key" | "keys" | "present" | "memory" | "allNew" | "unstaged"> {
  /** The table of changes. */
  readonly changes: string;
  readonly datedByLoad?: string;
  /** The table with the values of the rows to be written, as v1 …. */
  readonly values: string;
  /** The `id`s of the claims that leave no boundary. */
  readonly traceless?: string;
  /** Where no open version can be faulty by itself: the start of that of a key `c`, as SQL. */
  readonly openSince?: string;
  readonly blockers?: readonly Blocker[];
  steps(stamp: Stamp, states: string | undefined): PatchStep[];
}

/** A run that writes no row still has the one form, so that nothing downstream needs a case of its own. */
export async function planNothing({ stage, shape }: Work, purpose: string = "nothing"): Promise<Planned> {
  const columns = changeList(shape, { at: "NULL", kind: "NULL", key: nullOf, new: nullOf, shown: false });
  const { name } = await stage.table(purpose, numbered(`SELECT ${columns} LIMIT 0`));
  const key = { columns: shape.keyColumns, nullable: [] };
  return { key, changes: name, keys: name, values: name, present: name, steps: () => [] };
}

/** A value that does not fit stops the first try. The second lists all such values, and works out the rest. */
export async function withMisfits<T extends Planned>(
  loading: Loading,
  plan: (loading: Loading) => Promise<T>,
): Promise<T> {
  try {
    return await loading.stage.attempt(() => plan(loading));
  } catch (error) {
    if (!isValueError(error)) throw error;
    await refuseUnreadable(loading.stage.db, loading.load);
    const { stage } = loading;
    const load = await onCoordinator(stage, loading.load);
    const misfits = await (load.target.cluster
      ? stage.withSettings({ "citus.enable_ddl_propagation": "off" }, () => findMisfits(stage, load))
      : findMisfits(stage, load));
    if (misfits.blockers.length === 0) throw error;
    const planned = await plan({ ...loading, load: { ...load, fitting: misfits.fitting }, convert: misfits.convert });
    return { ...planned, blockers: [...misfits.blockers, ...(planned.blockers ?? [])] };
  }
}
