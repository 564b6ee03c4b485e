import type { PatchStep } from "../plan/row-patch.ts";

/** How many writing runs of a target can be undone. */
export const UNDO_DEPTH = 20;

/** The step under which the undo table keeps a fingerprint of each key, as the run left it. */
export const FINGERPRINT_STEP = 0;

/**
 * The ledger's description of one run's rows in the undo table. Each of those holds a batch of entries as a
 * two-dimensional array of PostgreSQL's text, one line for each field. The fields are the key's columns, then:
 *
 *   under step 0  the key's fingerprint
 *   under step n  the period start that the n-th step left the row with, then its `columns` as they were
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
  readonly addedColumns: readonly string[];
}
