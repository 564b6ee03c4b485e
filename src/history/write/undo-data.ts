/** What a load keeps so that it can be undone: for each row that it touches, just what the touch destroys. */
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import { isKept } from "../changes/staged-changes.ts";
import { type Ledger, stands } from "../ledger/find-ledger.ts";
import { FINGERPRINT_STEP, UNDO_DEPTH, type UndoRecord } from "../ledger/undo-record.ts";
import { foldFingerprints, keyFingerprints, rowFingerprint } from "../plan/key-states.ts";
import { addedColumns } from "../plan/resolve/load.ts";
import { keyNames, matchStepRows, type PatchStep } from "../plan/row-patch.ts";
import type { StagedLoad } from "../plan/staged-plan.ts";
import { columnsAfter } from "./target-ddl.ts";

function texts(values: readonly string[]): string {
  return `ARRAY[${values.map((value) => `${value}::text`).join(", ")}]`;
}

function imagedColumns(plan: StagedLoad, step: PatchStep): string[] {
  if (step.op === "remove") return namesOf(columnsAfter(plan.load).filter((column) => !column.generated));
  return step.op === "alter" ? [...step.values.keys()] : [];
}

export function undoRecord(plan: StagedLoad, stepCounts: readonly number[]): UndoRecord {
  const steps = plan.steps.map((step, index) => ({
    op: step.op,
    columns: imagedColumns(plan, step),
    rows: stepCounts[index] ?? 0,
  }));
  return {
    wasEmpty: plan.targetWasEmpty,
    steps: plan.targetWasEmpty ? [] : steps,
    fingerprinted: namesOf(columnsAfter(plan.load)),
    nullableKey: plan.key.nullable,
    addedColumns: plan.target.table ? namesOf(addedColumns(plan.load)) : [],
  };
}

/** To be run just before the step itself. */
export function saveStepSql(plan: StagedLoad, index: number, leftOut: string | undefined): string {
  const { target, key } = plan;
  const step = plan.steps[index] as PatchStep;
  const start = step.op === "alter" ? (step.values.get(target.roles.valid_from.name) ?? "c.start") : "c.start";
  const saved = `${target.ledger.lastRun + 1}, ${index + 1}, ${texts(keyNames(key.columns, "c"))}, (${start})::text`;
  const into = `INSERT INTO ${qualified(target.ledger.undo)}`;
  if (step.op === "add")
    return `${into} (run, step, key, start)\nSELECT ${saved} FROM ${step.rows} c WHERE ${isKept(leftOut)}`;
  return `${into} (run, step, key, start, image)
SELECT ${saved}, ${texts(imagedColumns(plan, step).map((name) => `t.${ident(name)}`))}
FROM ${qualified(target.name)} t, ${step.rows} c WHERE ${matchStepRows(target, key, leftOut)}`;
}

/** To be run after the last step. */
export function saveFingerprintsSql(plan: StagedLoad, leftOut: string | undefined): string {
  const { target, key, keys } = plan;
  const columns = columnsAfter(plan.load);
  const insert = `INSERT INTO ${qualified(target.ledger.undo)} (run, step, key, fingerprint)\nSELECT ${target.ledger.lastRun + 1}, ${FINGERPRINT_STEP}`;
  if (plan.targetWasEmpty)
    return `${insert}, '{}', ${foldFingerprints(rowFingerprint(columns, "t"))} FROM ${qualified(target.name)} t`;
  return `${insert}, ${texts(keyNames(key.columns, "c"))}, f.fingerprint
FROM ${keys} c LEFT JOIN (${keyFingerprints(target, key, keys, columns)}) f USING (key_id) WHERE ${isKept(leftOut)}`;
}

/** Makes room for one more writing run, and drops what belongs to the target as it was before it started afresh. */
export function pruneUndoSql(ledger: Ledger): string {
  const oldestKept = `SELECT run FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL
  ORDER BY run DESC OFFSET ${UNDO_DEPTH - 2} LIMIT 1`;
  return `DELETE FROM ${qualified(ledger.undo)} WHERE run < coalesce((${oldestKept}), ${ledger.firstRun})`;
}
