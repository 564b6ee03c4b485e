import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import { stands } from "../ledger/find-ledger.ts";
import { stageAs, withCollation } from "../table/comparing.ts";
import type { Ledger, RoleColumn } from "../table/target.ts";
import { besideFingerprints, keyFingerprints, printedFingerprints, tableFingerprint } from "./fingerprints.ts";
import type { Patch } from "./patch.ts";
import { isKept, keptRows } from "./staged-changes.ts";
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

/** What a run keeps so that it can be undone: for each row that it touches, just what the touch destroys. */

/** A row for each entry would cost more than the run itself. Users' values may be large, so few of them share one. */
const BATCH = { technical: 1000, values: 10 };

/** `fields` and `from` speak of rows `c` that have a `key_id`. */
function saveSql({ target, key }: Patch, step: number, fields: readonly string[], from: string, batch: number): string {
  const lines = [...keyNames(key.columns, "c"), ...fields].map((field) => `array_agg((${field})::text COLLATE "C")`);
  return `INSERT INTO ${qualified(target.ledger.undo)}
SELECT ${target.ledger.lastRun + 1}, ${step}, ARRAY[${lines.join(", ")}]
FROM ${from} GROUP BY c.key_id / ${batch}`;
}

/** Every column that the target has once the patch is applied. */
function allColumns({ target, columns }: Patch): (RoleColumn & { readonly generated?: boolean })[] {
  const existing = target.table?.columns ?? Object.values(target.roles);
  return [...existing, ...columns.filter(({ name }) => !namesOf(existing).includes(name))];
}

/** The columns whose change stops an undo. `unwatched` are those that a trigger stamps. */
function watchedColumns(patch: Patch, unwatched: readonly string[]): RoleColumn[] {
  return allColumns(patch).filter(({ name }) => !unwatched.includes(name));
}

function imagedColumns(patch: Patch, step: PatchStep): string[] {
  if (step.op === "remove") return namesOf(allColumns(patch).filter((column) => !column.generated));
  return step.op === "alter" ? [...step.values.keys()] : [];
}

export function undoRecord(patch: Patch, stepCounts: readonly number[], unwatched: readonly string[] = []): UndoRecord {
  const steps = patch.steps.map((step, index) => ({
    op: step.op,
    columns: imagedColumns(patch, step),
    rows: stepCounts[index] ?? 0,
  }));
  return {
    wasEmpty: !patch.states,
    steps: patch.states ? steps : [],
    fingerprinted: namesOf(watchedColumns(patch, unwatched)),
    addedColumns: patch.ddl.addedColumns ?? [],
  };
}

/** To be run just before the step itself. */
export function saveStepSql(patch: Patch, index: number, leftOut: string | undefined): string {
  const { target, key } = patch;
  const step = patch.steps[index] as PatchStep;
  const start = step.op === "alter" ? (step.values.get(target.roles.valid_from.name) ?? "c.start") : "c.start";
  const stagedRows = `${step.rows} c WHERE ${isKept(leftOut)}`;
  if (step.op === "add") return saveSql(patch, index + 1, [start], stagedRows, BATCH.technical);
  const imaged = imagedColumns(patch, step);
  const technical = imaged.every((name) => namesOf(Object.values(target.roles)).includes(name));
  const batch = technical ? BATCH.technical : BATCH.values;
  const { before } = step;
  if (before)
    return saveSql(patch, index + 1, [start, ...imaged.map((name) => String(before.get(name)))], stagedRows, batch);
  const from = `${qualified(target.name)} t, ${keptRows(step.rows, leftOut)} c WHERE ${matchStepRows(target, key, step)}`;
  return saveSql(patch, index + 1, [start, ...imaged.map((name) => `t.${ident(name)}`)], from, batch);
}

/** To be run after the last step. */
export function saveFingerprintsSql(
  patch: Patch,
  leftOut: string | undefined,
  unwatched: readonly string[],
  rowPrints: string | undefined,
): string[] {
  const { target, key, keys, stage } = patch;
  const columns = watchedColumns(patch, unwatched);
  if (!patch.states) {
    // By way of a table, because the server never runs an INSERT's query in parallel.
    const whole = stage.scratch.sql("fingerprint");
    return [
      `CREATE TABLE ${whole} AS ${tableFingerprint(target, columns)}`,
      `INSERT INTO ${qualified(target.ledger.undo)} SELECT ${target.ledger.lastRun + 1}, ${FINGERPRINT_STEP}, ARRAY[[fingerprint::text]] FROM ${whole}`,
    ];
  }
  const kept = keptRows(keys, leftOut);
  const found = rowPrints ? printedFingerprints(key, rowPrints, leftOut) : keyFingerprints(target, key, kept, columns);
  // Only a removal can leave a key with no row, and looking out for that takes a second join.
  const [field, from] = patch.steps.some(({ op }) => op === "remove")
    ? ["f.fingerprint", besideFingerprints(target, key, kept, columns)]
    : ["c.fingerprint", `(${found}) c`];
  // With a group for each key, sorting is the quicker way.
  return [
    "SET LOCAL enable_hashagg = off",
    saveSql(patch, FINGERPRINT_STEP, [field], from, BATCH.technical),
    "SET LOCAL enable_hashagg = DEFAULT",
  ];
}

/** Makes room for one more writing run, and drops what belongs to the target as it was before it started afresh. */
export function pruneUndoSql(ledger: Ledger): string {
  const oldestKept = `SELECT run FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL
  ORDER BY run DESC OFFSET ${UNDO_DEPTH - 2} LIMIT 1`;
  return `DELETE FROM ${qualified(ledger.undo)} WHERE run < coalesce((${oldestKept}), ${ledger.firstRun})`;
}

/** The base type only, so that a column narrowed since then rejects a value instead of cutting it. */
export function fromText(column: Column, text: string): string {
  return withCollation(`${text}::${column.baseType}`, column);
}

/** One step's entries: the key as k1 …, and the `fields` after it as text. */
export function savedEntries(
  ledger: Ledger,
  run: number,
  key: readonly Column[],
  step: number,
  fields: readonly string[],
): string {
  const names = [...keyNames(key), ...fields];
  const lines = names.map((_, index) => `u.entries[${index + 1}:${index + 1}]`);
  const keys = stageAs(key, (column, index) => fromText(column, `e.k${index + 1}`), "k");
  return `SELECT ${["row_number() OVER () AS key_id", ...keys, ...fields.map((field) => `e.${field}`)].join(", ")}
FROM ${qualified(ledger.undo)} u, unnest(${lines.join(", ")}) e(${names.join(", ")}) WHERE run = ${run} AND step = ${step}`;
}
