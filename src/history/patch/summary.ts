import type { Problem } from "../../refusal.ts";
import type { Access, Cell, Rows } from "../../warehouse/warehouse.ts";
import type { Timeline } from "../read/timeline-model.ts";
import type { LayoutName } from "../table/layouts.ts";
import type { ChangeFilter, ChangeSet, ColumnChanges, Counts } from "./change.ts";

/** When and for which keys a definition is loaded. Times are text as typed, read in the history's time zone. */
export interface LoadOptions {
  readonly at?: string;
  /** A time, `open` or `next`. */
  readonly until?: string;
  /** The number of the run whose time to use. */
  readonly restate?: number;
  readonly where?: string;
  readonly leaveOut?: string;
  readonly atColumn?: string;
  readonly atFilename?: boolean;
  /** Written to the run roles in place of the ledger's run number. */
  readonly runId?: string;
  /** Why, for the ledger. */
  readonly note?: string;
}

export interface RowCounts {
  readonly added: number;
  readonly altered: number;
  readonly removed: number;
}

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
  /** Load options that would lift it, such as a value for `until`. */
  readonly suggestion?: LoadOptions;
}

/** A source column that the target lacks, and what this plan does about it. */
export interface NewColumn {
  readonly name: string;
  readonly type: string;
  readonly action: "add" | "ignore" | "fail";
}

/** All times are ISO 8601 in UTC. Counts leave out the keys that are left out. */
export interface PlanSummary {
  readonly kind: "load" | "undo";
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
  /** Of a backfill: for how many keys the present would change. */
  readonly presentChanges: number | null;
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
  /** Whether any row or column would be written. */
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

/**
 * A load or undo that is worked out but not written. It lives in temporary tables on the plan lane and holds no lock.
 * If that connection is lost, its methods throw the refusal `plan_lost`, and `replan` makes it usable again.
 */
export interface Plan {
  /** A new object after each `leaveOut` or `replan`. */
  readonly summary: PlanSummary;
  readonly changes: ChangeSet;
  /** As YAML; empty for an undo. */
  readonly definition: string;
  /** Leaves out, or takes back in, every key with a change that matches. Returns the new summary. */
  leaveOut(access: Access, filter: ChangeFilter, leave: boolean): Promise<PlanSummary>;
  /** One key's timeline as it is, and as this plan would leave it. */
  timelines(access: Access, key: readonly Cell[]): Promise<{ before: Timeline; after: Timeline }>;
  /** The statements that staged the plan, and those that apply would run. */
  sql(): string;
  /** Plans again from the source as it is now, and leaves the same keys out. */
  replan(access: Access): Promise<PlanSummary>;
  /** Writes the plan as it stands, unless the target has moved, and gives the run's number. `applyPlan` asks first. */
  write(access: Access, lockTimeout: number): Promise<number>;
  dispose(access: Access): Promise<void>;
}

/** What an applied plan leaves. */
export interface Receipt {
  readonly run: number;
  readonly summary: PlanSummary;
  readonly milliseconds: number;
}
