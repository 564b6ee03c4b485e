import { Refusal } from "../../refusal.ts";
import { formatCount } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import type { NewEntry } from "../ledger/entries.ts";
import { addEntrySql } from "../ledger/entries.ts";
import { MEMORY_COLUMNS } from "../ledger/memory.ts";
import { printingRows, printsAlikeAnywhere } from "../patch/fingerprints.ts";
import type { ReviewedPatch, Statement } from "../patch/patch.ts";
import { titled } from "../patch/patch.ts";
import { FEW_SAMPLES } from "../patch/stage.ts";
import { isKept } from "../patch/staged-changes.ts";
import type { PatchStep } from "../patch/steps.ts";
import { keyNames, stepSql } from "../patch/steps.ts";
import { pruneUndoSql, saveFingerprintsSql, saveStepSql, undoRecord } from "../patch/undo-data.ts";
import { SET_UP_LOCK_SQL } from "./lock.ts";
import { stampedColumns } from "./triggers.ts";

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

/** An unattended run foresees NOT NULL and CHECK constraints. Indexes, foreign keys and partitions only show here. */
function explainConstraint(error: unknown): never {
  if (!(error instanceof SqlError) || !/^(23|54000)/.test(error.sqlState)) throw error;
  throw new SqlError({ message: error.serverMessage, code: error.sqlState, detail: error.detail }, "", {
    code: "sql_error",
    fix: "Nothing was written. The target's own constraints, indexes or partitions do not allow that row: change them, mend the source, or leave its key out. `yore plan` lists the keys that an index or partition rejects.",
  });
}

/** Everything that applying a patch runs, in order. */
export function statementsOf(reviewed: ReviewedPatch, token: string): Statement[] {
  return Object.values(phasesOf(reviewed, token)).flat();
}

export function phasesOf(reviewed: ReviewedPatch, token: string): Record<"setUp" | "rows" | "rest", Statement[]> {
  const { patch, leftOut, summary, storage } = reviewed;
  const { target, ddl, entry } = patch;
  const ifWriting = <T>(statements: readonly T[]): readonly T[] => (summary.writes ? statements : []);
  const shared = [...(ddl.shared ?? []), ...(storage?.shared ?? [])];
  return {
    setUp: titled("Setting up", [
      ...(shared.length > 0 ? [SET_UP_LOCK_SQL, ...shared] : []),
      ...(storage?.own ?? []),
      ...ifWriting([
        ...(ddl.before ?? []),
        ...(storage?.target ?? []),
        ...(entry.undoable ? [pruneUndoSql(target.ledger)] : []),
      ]),
    ]),
    rows: patch.steps.flatMap((step, index) => stepStatements(reviewed, step, index)),
    rest: [
      ...ifWriting([
        ...(ddl.after ?? []),
        ...(entry.undoable
          ? titled(
              "Saving undo data",
              saveFingerprintsSql(patch, leftOut, stampedColumns(reviewed), rowPrintsOf(reviewed)),
            )
          : []),
      ]),
      ...(reviewed.remembers ? [{ title: "Remembering what left no trace", sql: rememberSql(reviewed) }] : []),
      ...firstStatisticsSql(reviewed).map((sql) => ({ sql })),
      ...titled("Recording the run", entrySql(reviewed, token)),
      ...(ddl.last ?? []),
    ],
  };
}

/** The planner takes a fetch by `ctid` for a random read, though the rows come nearly in the table's order. */
const ROW_BY_ROW: PatchStep["settings"] = {
  enter: ["SET LOCAL enable_hashjoin = off", "SET LOCAL enable_mergejoin = off"],
  leave: ["SET LOCAL enable_hashjoin = DEFAULT", "SET LOCAL enable_mergejoin = DEFAULT"],
};

/** A trigger or a new column may move or change rows that were staged. */
function liesAsStaged({ patch, hasTriggers }: ReviewedPatch): boolean {
  return !hasTriggers && !patch.ddl.altersTable;
}

/** Under a step's own settings, a range or array of times would give another fingerprint. */
function rowPrintsOf(reviewed: ReviewedPatch): string | undefined {
  const { rowPrints, steps, target } = reviewed.patch;
  const alike = printsAlikeAnywhere(target) || !steps.some((step) => step.settings);
  return liesAsStaged(reviewed) && alike ? rowPrints : undefined;
}

function stepStatements(reviewed: ReviewedPatch, step: PatchStep, index: number): Statement[] {
  const { patch, leftOut, stepCounts } = reviewed;
  const rows = stepCounts[index];
  if (!rows) return [];
  const saving = patch.entry.undoable && patch.states ? [saveStepSql(patch, index, leftOut)] : [];
  const place = liesAsStaged(reviewed) ? step.place : undefined;
  const writing = stepSql(patch, step, { table: qualified(patch.target.name), leftOut, place });
  const rowPrints = rowPrintsOf(reviewed);
  const settings = [step.settings, place ? ROW_BY_ROW : undefined];
  const statements: Statement[] = [
    ...[...saving, ...settings.flatMap((each) => each?.enter ?? [])].map((sql) => ({ sql })),
    { sql: rowPrints ? printingRows(patch, writing, rowPrints) : writing, rows },
    ...settings.flatMap((each) => each?.leave ?? []).map((sql) => ({ sql })),
  ];
  return statements.map((statement, at) => (at === 0 ? { ...statement, title: step.title } : statement));
}

/** Until autovacuum comes by, a small load would otherwise read all of a table that this run has created. */
function firstStatisticsSql({ patch: { target, key }, summary, remembers }: ReviewedPatch): string[] {
  const { name, ledger } = target;
  const created = [
    summary.createsTarget && `${qualified(name)} (${namesOf(key.columns).map(ident).join(", ")})`,
    remembers && !ledger.memoryExists && `${qualified(ledger.memory)} (run, ${keyNames(key.columns).join(", ")})`,
  ].filter(Boolean);
  return created.length > 0 ? [FEW_SAMPLES, `ANALYZE ${created.join(", ")}`] : [];
}

function rememberSql({ patch: { target, key, memory }, leftOut }: ReviewedPatch): string {
  const { ledger } = target;
  return `INSERT INTO ${qualified(ledger.memory)} SELECT ${ledger.lastRun + 1}, ${keyNames(key.columns).join(", ")}, ${MEMORY_COLUMNS}
FROM ${memory} c WHERE ${isKept(leftOut)}`;
}

function entrySql(reviewed: ReviewedPatch, token: string): string[] {
  const { patch, summary, stepCounts } = reviewed;
  const stamped = stampedColumns(reviewed);
  const { target, entry } = patch;
  const run: NewEntry = {
    ...summary,
    runId: entry.runId ?? null,
    loads: summary.loads.map((load, index) => ({
      ...load,
      bound: entry.bounds?.[index] ?? "next",
      ...entry.unread?.[index],
    })),
    withDelete: entry.withDelete ?? false,
    definition: entry.definition ?? "",
    keyColumns: entry.keyColumns ?? namesOf(patch.key.columns),
    shape: entry.shape,
    adoptedUntil: entry.adoptedUntil,
    undo: entry.undoable && summary.writes ? { ...undoRecord(patch, stepCounts, stamped), stamped } : undefined,
    token,
  };
  const { added, removed } = summary.rows;
  if (added > removed || (patch.states && removed === 0)) return [addEntrySql(target.ledger, run, "true")];
  if (!target.table) return [addEntrySql(target.ledger, run, "false")];
  // By way of a table, because Citus cannot read a distributed one while it writes the ledger.
  const left = patch.stage.scratch.sql("left");
  return [
    `CREATE TABLE ${left} AS SELECT true FROM ${qualified(target.name)} LIMIT 1`,
    addEntrySql(target.ledger, run, `EXISTS (TABLE ${left})`),
  ];
}
