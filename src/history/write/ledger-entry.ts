import { redactPasswords } from "../../text/redact.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { literal, qualified } from "../../warehouse/sql.ts";
import type { StoredShape } from "../ledger/find-ledger.ts";
import { LEDGER_FORMAT } from "../ledger/ledger-ddl.ts";
import { isUsedAs } from "../plan/resolve/load.ts";
import type { ReviewedPlan, StagedLoad } from "../plan/staged-plan.ts";
import { undoRecord } from "./undo-data.ts";

/** `token` lets a client that lost its connection during COMMIT find out whether this very run landed. */
export function ledgerEntrySql({ staged, summary, stepCounts }: ReviewedPlan, token: string): string {
  const { target, key } = staged;
  const { ledger } = target;
  const load = staged.kind === "load" ? staged : undefined;
  const entry = {
    format: LEDGER_FORMAT,
    target_schema: target.name.schema,
    target_table: target.name.name,
    run: ledger.lastRun + 1,
    kind: staged.kind,
    status: summary.skipped ? "skipped" : "applied",
    run_id: load?.load.options.runId,
    at: summary.at,
    until: summary.until,
    loads: summary.loads.map((each, index) => ({ ...each, bound: load?.schedule.snapshots[index]?.interval.bound })),
    backfill: summary.backfill,
    with_delete: load?.load.withDelete ?? false,
    scope: summary.where && redactPasswords(summary.where),
    ...summary.counts,
    left_out: summary.leftOut,
    rows_added: summary.rows.added,
    rows_altered: summary.rows.altered,
    rows_removed: summary.rows.removed,
    source: summary.source,
    definition: redactPasswords(load?.load.definition.yaml ?? ""),
    key_columns: namesOf(key.columns),
    shape: load ? shapeOf(load) : ledger.lastLoad?.shape,
    starts_afresh: ledger.firstRun > ledger.lastRun,
    adopted_until: load?.adoptedUntil,
    undoes: summary.undoes,
    undo: load && summary.writes ? undoRecord(load, stepCounts) : undefined,
    token,
  };
  const leavesRows = target.table || summary.createsTarget ? `EXISTS (SELECT FROM ${qualified(target.name)})` : "false";
  return `INSERT INTO ${qualified(ledger.runs)} SELECT * FROM jsonb_populate_record(NULL::${qualified(ledger.runs)},
  ${literal(JSON.stringify(entry))}::jsonb
  || jsonb_build_object('recorded_at', clock_timestamp(), 'recorded_by', session_user, 'leaves_rows', ${leavesRows}))`;
}

function shapeOf({ target, load, openEnd }: StagedLoad): StoredShape {
  const flagged = Object.entries(target.flags).filter(([role]) => role in target.roles);
  return {
    layout: target.layout.name,
    columns: Object.fromEntries(Object.entries(target.roles).map(([role, column]) => [role, column.name])),
    flags: Object.fromEntries(flagged),
    endOfTime: target.endOfTime,
    openEnd,
    timeZone: target.timeZone,
    dataColumns: namesOf(load.dataColumns),
    inplaceColumns: namesOf(load.valueColumns.filter(isUsedAs("inplace"))),
  };
}
