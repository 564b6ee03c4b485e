import type { ColumnChanges, Counts, PlanSummary, Receipt, RunDetails } from "../history/index.ts";
import type { Problem } from "../refusal.ts";
import { counted } from "../text/count.ts";
import { redactPasswords } from "../text/redact.ts";
import { problemJson } from "./problem.ts";

export function countsJson({ inserted, updated, deleted, inplace, unchanged }: Counts): Counts {
  return { inserted, updated, deleted, inplace, unchanged };
}

function changedColumnsJson(changed: readonly ColumnChanges[]): Record<string, number> {
  return Object.fromEntries(changed.map(({ column, count }) => [column, count]));
}

const mostGuards = 10;

/** A replay may trip a guard at each of thousands of loads. */
export function firstGuards(texts: readonly string[]): string[] {
  if (texts.length <= mostGuards + 1) return [...texts];
  return [...texts.slice(0, mostGuards), `${counted(texts.length - mostGuards, "more guard")} tripped too.`];
}

/** What stops an apply but not a plan: guards and missing rights. */
export function planWarnings({ guards, missingRights }: PlanSummary): Pick<Problem, "cause" | "fix">[] {
  const shown = firstGuards(guards.map(({ cause }) => cause));
  const fixOf = (cause: string, at: number): string => (guards[at]?.cause === cause ? guards[at].fix : "");
  return [...shown.map((cause, at) => ({ cause, fix: fixOf(cause, at) })), ...missingRights];
}

/** All that a person should read. */
export function planNotices(summary: PlanSummary): string[] {
  return [...summary.notices, ...planWarnings(summary).map(({ cause, fix }) => `${cause} ${fix}`.trim())];
}

/** A guard that an applied run tripped was forced, so its fix no longer applies. */
export function receiptNotices({ summary }: Receipt): string[] {
  return [...summary.notices, ...firstGuards(summary.guards.map(({ cause }) => `Forced: ${cause}`))];
}

/** Only what a run has, but for its note. */
export function detailsJson({
  note,
  dated,
  plannedBy,
  planId,
  retracts,
  renamed,
  moved,
}: RunDetails): Record<string, unknown> {
  return {
    note: note ? redactPasswords(note) : null,
    dated,
    planned_by: plannedBy,
    plan_id: planId,
    retracts,
    renamed,
    moved,
  };
}

export function planJson(summary: PlanSummary): Record<string, unknown> {
  const loads = summary.loads.map((load) => ({ at: load.at, until: load.until, ...countsJson(load), file: load.file }));
  return {
    target: summary.target,
    status: summary.skipped ? "skipped" : "planned",
    run: null,
    kind: summary.kind,
    at: summary.at,
    until: summary.until,
    ...countsJson(summary.counts),
    rows: summary.rows,
    notices: planNotices(summary),
    loads: summary.replay ? loads : undefined,
    undoes: summary.kind === "undo" ? summary.undoes : undefined,
    source: summary.source,
    layout: summary.layout,
    time_zone: summary.timeZone,
    creates_target: summary.createsTarget,
    writes: summary.writes,
    backfill: summary.backfill,
    present_changes: summary.presentChanges,
    dated_by_load: summary.datedByLoad,
    ...detailsJson(summary.details),
    left_out: summary.leftOut,
    changed_columns: changedColumnsJson(summary.changedColumns),
    new_columns: summary.newColumns,
    guards: summary.guards.map(problemJson),
    missing_rights: summary.missingRights.map(problemJson),
  };
}

export function receiptJson(receipt: Receipt): Record<string, unknown> {
  const { summary, run, milliseconds } = receipt;
  return {
    ...planJson(summary),
    status: summary.skipped ? "skipped" : summary.kind === "undo" ? "undone" : "applied",
    run,
    present_changed: summary.presentChanges,
    notices: receiptNotices(receipt),
    milliseconds: Math.round(milliseconds),
  };
}
