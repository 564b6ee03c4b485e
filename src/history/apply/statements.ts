import { Refusal } from "../../refusal.ts";
import { formatCount } from "../../text/count.ts";
import { redactPasswords } from "../../text/redact.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import type { StoredShape } from "../ledger/find-ledger.ts";
import { createRunsSql, createUndoSql, LEDGER_FORMAT } from "../ledger/ledger-ddl.ts";
import { isUsedAs } from "../load/load.ts";
import { addColumnsSql, createSchemaSql, createTargetSql } from "../load/target-ddl.ts";
import type { ReviewedPlan, StagedLoad, StagedUndo } from "../patch/patch.ts";
import { stepSql } from "../patch/steps.ts";
import { pruneUndoSql, saveFingerprintsSql, saveStepSql, undoRecord } from "../patch/undo-data.ts";
import { timeSettings } from "../table/settings.ts";
import { SET_UP_LOCK_SQL } from "./lock.ts";

/** One statement of a run. All of them are known beforehand, so that `plan --sql` shows what apply runs. */
export interface Statement {
  readonly sql: string;
  /** Names the step that starts with it. */
  readonly title?: string;
  /** The rows that it must write. */
  readonly rows?: number;
}

export function titled(title: string, statements: readonly string[]): Statement[] {
  return statements.map((sql, index) => (index === 0 ? { title, sql } : { sql }));
}

export async function runStatements(db: Connection, access: Access, statements: readonly Statement[]): Promise<void> {
  for (const { sql, title, rows } of statements) {
    if (title) access.progress(title);
    const { rowCount } = await db.query(sql).catch(explainConstraint);
    if (rows === undefined || rowCount === rows) continue;
    throw new Refusal({
      code: "unexpected_row_count",
      cause: `A statement wrote ${formatCount(rowCount)} rows where the plan has ${formatCount(rows)}, so nothing was kept.`,
      fix: "Look for a trigger, rule or policy on the target that skips or redirects rows.",
    });
  }
}

/** A plan foresees NOT NULL and CHECK constraints. Unique indexes, foreign keys and partitions only show here. */
function explainConstraint(error: unknown): never {
  if (!(error instanceof SqlError) || !error.sqlState.startsWith("23")) throw error;
  throw new SqlError({ message: error.serverMessage, code: error.sqlState, detail: error.detail }, "", {
    code: "sql_error",
    fix: "Nothing was written. The target's own constraints or partitions do not allow that row: change them, mend the source, or leave its key out.",
  });
}

/** Everything that applying a plan runs, in order. */

export function statementsOf(plan: ReviewedPlan, token: string): Statement[] {
  const { staged } = plan;
  return [
    ...(staged.kind === "load" ? loadStatements(plan, staged) : undoStatements(plan, staged)),
    { title: "Recording the run", sql: ledgerEntrySql(plan, token) },
  ];
}

function patchStatements(
  { staged, leftOut, stepCounts }: ReviewedPlan,
  around: (index: number, step: Statement) => Statement[],
): Statement[] {
  return staged.steps.flatMap((step, index) => {
    const rows = stepCounts[index] ?? 0;
    const sql = stepSql(staged, step, { table: qualified(staged.target.name), leftOut });
    const [first, ...rest] = rows === 0 ? [] : around(index, { sql, rows });
    return first ? [{ ...first, title: step.title }, ...rest] : [];
  });
}

function loadStatements(plan: ReviewedPlan, staged: StagedLoad): Statement[] {
  const { load, target, hashSettings } = staged;
  const { leftOut, summary } = plan;
  if (!summary.writes) return titled("Setting up", setUpSql(staged));
  const hashes = namesOf(load.storedColumns.filter(isUsedAs("hash")));
  const underHashSettings = (index: number, step: Statement): Statement[] =>
    hashSettings && hashes.some((name) => staged.steps[index]?.values.has(name))
      ? [...hashSettings.map((sql) => ({ sql })), step, ...timeSettings(target.timeZone).map((sql) => ({ sql }))]
      : [step];
  return [
    ...titled("Setting up", [...setUpSql(staged), ...(target.table ? addColumnsSql(load) : createTargetSql(load))]),
    { sql: pruneUndoSql(target.ledger) },
    ...patchStatements(plan, (index, step) => [
      ...(staged.targetWasEmpty ? [] : [{ sql: saveStepSql(staged, index, leftOut) }]),
      ...underHashSettings(index, step),
    ]),
    ...titled("Building indexes", staged.indexes),
    ...titled("Saving undo data", saveFingerprintsSql(staged, leftOut)),
  ];
}

/** Schemas, ledgers and extensions are shared between targets, so first runs take turns to create them. */
function setUpSql({ target, missingSchemas, installsPgcrypto }: StagedLoad): string[] {
  const { ledger } = target;
  const shared = [
    ...missingSchemas.map(createSchemaSql),
    ...(ledger.runsExist ? [] : createRunsSql(ledger.runs.schema)),
    ...(installsPgcrypto ? [`CREATE EXTENSION IF NOT EXISTS pgcrypto SCHEMA ${ident(installsPgcrypto)}`] : []),
  ];
  return [
    ...(shared.length > 0 ? [SET_UP_LOCK_SQL] : []),
    ...shared,
    ...(ledger.undoExists ? [] : createUndoSql(ledger.undo.schema, target.name)),
  ];
}

function undoStatements(plan: ReviewedPlan, { target, undoes, dropsColumns }: StagedUndo): Statement[] {
  return [
    ...patchStatements(plan, (_, step) => [step]),
    ...dropsColumns.map((name) => ({ sql: `ALTER TABLE ${qualified(target.name)} DROP COLUMN ${ident(name)}` })),
    { sql: `DELETE FROM ${qualified(target.ledger.undo)} WHERE run = ${undoes[0]}` },
  ];
}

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
