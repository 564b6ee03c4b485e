/** Everything that applying a plan runs, in order. */
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import { timeSettings } from "../layout/settings.ts";
import { createRunsSql, createUndoSql } from "../ledger/ledger-ddl.ts";
import { isUsedAs } from "../plan/resolve/load.ts";
import type { ReviewedPlan, StagedLoad, StagedUndo } from "../plan/staged-plan.ts";
import { ledgerEntrySql } from "./ledger-entry.ts";
import { SET_UP_LOCK_SQL } from "./lock-target.ts";
import { type Statement, titled } from "./statement.ts";
import { stepSql } from "./step-sql.ts";
import { addColumnsSql, createSchemaSql, createTargetSql } from "./target-ddl.ts";
import { pruneUndoSql, saveFingerprintsSql, saveStepSql } from "./undo-data.ts";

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
