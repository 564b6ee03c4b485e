import type { Problem } from "../../refusal.ts";
import type { Rows } from "../../warehouse/warehouse.ts";
import type { Counts, RowCounts, RunDetails, RunKind } from "../ledger/entries.ts";
import type { LayoutName } from "../table/layouts.ts";
import type { ColumnChanges } from "./change.ts";

/** One snapshot of a plan. A replay has several. */
export interface LoadSummary extends Counts {
  readonly at: string;
  /** Null when the interval is open. */
  readonly until: string | null;
  /** The file that it comes from. */
  readonly file?: string;
}

export interface Blocker extends Problem {
  /** The rows concerned. */
  readonly rows?: Rows;
  /** What would lift it: a load option, or renaming a column of the target. */
  readonly suggestion?: { readonly until?: string; readonly rename?: { readonly from: string; readonly to: string } };
}

/** A source column that the target lacks, and what this plan does about it. */
export interface NewColumn {
  readonly name: string;
  readonly type: string;
  readonly action: "add" | "ignore" | "fail";
}

/** All times are ISO 8601 in UTC. Counts leave out the keys that are left out. */
export interface PlanSummary {
  readonly kind: RunKind;
  readonly target: string;
  /** The source's label; for an undo, `run 7`. */
  readonly source: string;
  readonly layout: LayoutName;
  readonly timeZone: string;
  readonly createsTarget: boolean;
  /** The source is empty and `skip_if_empty` is on, or the loop query gave no row. */
  readonly skipped: boolean;
  readonly at: string;
  readonly until: string | null;
  /** Each key's interval ends at its own next change, if that comes sooner. */
  readonly untilNext: boolean;
  /** It lies before, between or on earlier loads. */
  readonly backfill: boolean;
  /** For how many keys the present would change; null where that is not worked out, as for an undo. */
  readonly presentChanges: number | null;
  /** Each change has a time of its own, which may differ from `at`. */
  readonly ownTimes: boolean;
  /** With `updated_at`: how many changes take the load's time, since their rows have no usable one. */
  readonly datedByLoad: number | null;
  /** Why no key can be left out, if none can. */
  readonly whole: string | null;
  /** What the ledger will keep beside the counts, such as the note. */
  readonly details: RunDetails;
  readonly where: string | null;
  readonly replay: boolean;
  readonly loads: readonly LoadSummary[];
  /** The runs that an undo reverses. */
  readonly undoes: readonly number[];
  readonly counts: Counts;
  readonly leftOut: number;
  readonly rows: RowCounts;
  /** The commonest first; only columns that changed. */
  readonly changedColumns: readonly ColumnChanges[];
  readonly newColumns: readonly NewColumn[];
  /** Whether any row or column would be written, or an event remembered. */
  readonly writes: boolean;
  /** With any, nothing can be applied. */
  readonly blockers: readonly Blocker[];
  /** With any, apply needs force. */
  readonly guards: readonly Problem[];
  /** Rights that an apply would lack. They do not stop a plan. */
  readonly missingRights: readonly Problem[];
  /** All that a person should read; the causes of `guards` and `missingRights` are not repeated here. */
  readonly notices: readonly string[];
}
