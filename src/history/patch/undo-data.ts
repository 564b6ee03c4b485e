import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import { type Ledger, stands } from "../ledger/find-ledger.ts";
import { addedColumns } from "../load/load.ts";
import { columnsAfter } from "../load/target-ddl.ts";
import { keyFingerprints, tableFingerprint } from "./key-states.ts";
import type { StagedLoad } from "./patch.ts";
import { isKept } from "./staged-changes.ts";
import { keyNames, matchStepRows, type PatchStep } from "./steps.ts";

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

/** What a load keeps so that it can be undone: for each row that it touches, just what the touch destroys. */

/** A row for each entry would cost more than the load itself. Users' values may be large, so few of them share one. */
const BATCH = { technical: 1000, values: 10 };

/** `fields` and `from` speak of rows `c` that have a `key_id`. */
function saveSql(
  { target, key }: StagedLoad,
  step: number,
  fields: readonly string[],
  from: string,
  batch: number,
): string {
  const lines = [...keyNames(key.columns, "c"), ...fields].map((field) => `array_agg((${field})::text COLLATE "C")`);
  return `INSERT INTO ${qualified(target.ledger.undo)}
SELECT ${target.ledger.lastRun + 1}, ${step}, ARRAY[${lines.join(", ")}]
FROM ${from} GROUP BY c.key_id / ${batch}`;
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
    addedColumns: plan.target.table ? namesOf(addedColumns(plan.load)) : [],
  };
}

/** To be run just before the step itself. */
export function saveStepSql(plan: StagedLoad, index: number, leftOut: string | undefined): string {
  const { target, key } = plan;
  const step = plan.steps[index] as PatchStep;
  const start = step.op === "alter" ? (step.values.get(target.roles.valid_from.name) ?? "c.start") : "c.start";
  const stagedRows = `${step.rows} c WHERE ${isKept(leftOut)}`;
  if (step.op === "add") return saveSql(plan, index + 1, [start], stagedRows, BATCH.technical);
  const imaged = imagedColumns(plan, step);
  const technical = imaged.every((name) => namesOf(Object.values(target.roles)).includes(name));
  const batch = technical ? BATCH.technical : BATCH.values;
  const { before } = step;
  if (before)
    return saveSql(plan, index + 1, [start, ...imaged.map((name) => String(before.get(name)))], stagedRows, batch);
  const from = `${qualified(target.name)} t, ${step.rows} c WHERE ${matchStepRows(target, key, leftOut)}`;
  return saveSql(plan, index + 1, [start, ...imaged.map((name) => `t.${ident(name)}`)], from, batch);
}

/** To be run after the last step. */
export function saveFingerprintsSql(plan: StagedLoad, leftOut: string | undefined): string[] {
  const { target, key, keys, stage } = plan;
  const columns = columnsAfter(plan.load);
  if (plan.targetWasEmpty) {
    // By way of a table, because the server never runs an INSERT's query in parallel.
    const whole = stage.scratch.sql("fingerprint");
    return [
      `CREATE TABLE ${whole} AS ${tableFingerprint(target, columns)}`,
      `INSERT INTO ${qualified(target.ledger.undo)} SELECT ${target.ledger.lastRun + 1}, ${FINGERPRINT_STEP}, ARRAY[[fingerprint::text]] FROM ${whole}`,
    ];
  }
  const fingerprints = keyFingerprints(target, key, `(SELECT * FROM ${keys} c WHERE ${isKept(leftOut)})`, columns);
  return [saveSql(plan, FINGERPRINT_STEP, ["c.fingerprint"], `(${fingerprints}) c`, BATCH.technical)];
}

/** Makes room for one more writing run, and drops what belongs to the target as it was before it started afresh. */
export function pruneUndoSql(ledger: Ledger): string {
  const oldestKept = `SELECT run FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL
  ORDER BY run DESC OFFSET ${UNDO_DEPTH - 2} LIMIT 1`;
  return `DELETE FROM ${qualified(ledger.undo)} WHERE run < coalesce((${oldestKept}), ${ledger.firstRun})`;
}
