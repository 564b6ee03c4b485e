import type { PatchStep } from "../plan/row-patch.ts";

/** How many writing runs of a target can be undone. */
export const UNDO_DEPTH = 20;

/** The step under which the undo table keeps a fingerprint of each key, as the run left it. */
export const FINGERPRINT_STEP = 0;

/**
 * The ledger's description of one run's rows in the undo table. Under step n (from 1) each row has a key, the period
 * start that the step left it with, and an image of `columns` as they were. All values are PostgreSQL's text.
 */
export interface UndoRecord {
  /** The target had no rows before, so no row is kept: one fingerprint stands for the whole table. */
  readonly wasEmpty: boolean;
  readonly steps: readonly {
    readonly op: PatchStep["op"];
    readonly columns: readonly string[];
    readonly rows: number;
  }[];
  readonly fingerprinted: readonly string[];
  readonly nullableKey: readonly string[];
  readonly addedColumns: readonly string[];
}
