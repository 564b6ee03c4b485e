/** A run's undo data as a row patch: each step's inverse, last step first. */
import { Refusal } from "../../../refusal.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { displayIdent, displayName, qualified } from "../../../warehouse/sql.ts";
import { withCollation } from "../../changes/staged-changes.ts";
import { comparableList, named, stageAs } from "../../layout/compare-sql.ts";
import type { Target } from "../../layout/history.ts";
import { startOf } from "../../layout/period-sql.ts";
import { FINGERPRINT_STEP } from "../../ledger/undo-record.ts";
import { type KeyMatch, keyNames, type PatchStep } from "../row-patch.ts";
import type { Stage } from "../stage.ts";
import { type RunToUndo, undoDataGone } from "./run-to-undo.ts";

const INVERSE = {
  add: { op: "remove", title: "Removing the run's rows" },
  alter: { op: "alter", title: "Restoring altered rows" },
  remove: { op: "add", title: "Restoring removed rows" },
} as const;

export interface Undoing {
  readonly stage: Stage;
  readonly target: Target;
  readonly run: RunToUndo;
  readonly key: KeyMatch;
}

export function columnsNamed(target: Target, { run }: RunToUndo, names: readonly string[]): Column[] {
  return names.map((name) => {
    const column = target.table?.columns.find((each) => each.name === name);
    if (column) return column;
    throw new Refusal({
      code: "changed_since_run",
      cause: `${displayName(target.name)} has lost its column ${displayIdent(name)} since run ${run}.`,
      fix: `Give it that name back, or correct the load with --restate ${run} instead.`,
    });
  });
}

/** Cast to the base type only, so that a column narrowed since then rejects a value instead of cutting it. */
function fromText(text: string): (column: Column, index: number) => string {
  return (column, index) => withCollation(`${text}[${index + 1}]::${column.baseType}`, column);
}

function saved({ target, run, key }: Undoing, step: number, columns: string): string {
  return `SELECT row_number() OVER () AS key_id, ${stageAs(key.columns, fromText("u.key"), "k").join(", ")}, ${columns}
FROM ${qualified(target.ledger.undo)} u WHERE run = ${run.run} AND step = ${step}`;
}

/** The keys that the run wrote, with the `fingerprint` that it left each with. After a first load, those are all keys. */
export async function stageUndoneKeys(undoing: Undoing): Promise<string> {
  const { stage, target, run, key } = undoing;
  const list = comparableList(key.columns, named("t"));
  const everyKey = `SELECT row_number() OVER () AS key_id, * FROM (
  SELECT DISTINCT ON (${list}) ${stageAs(key.columns, named("t"), "k").join(", ")} FROM ${qualified(target.name)} t) k`;
  const select = run.undo.wasEmpty ? everyKey : saved(undoing, FINGERPRINT_STEP, "u.fingerprint");
  const { name, count } = await stage.table("keys", select, ["key_id", ...keyNames(key.columns)]);
  if (count === 0 && run.undo.steps.some((step) => step.rows > 0)) throw undoDataGone(run.run);
  return name;
}

export async function stageUndoSteps(undoing: Undoing): Promise<PatchStep[]> {
  const { stage, target, run, key } = undoing;
  if (run.undo.wasEmpty) {
    const columns = [...stageAs(key.columns, named("t"), "k"), `${startOf(target, "t")} AS start`];
    const { name } = await stage.table(
      "rows",
      `SELECT ${columns.join(", ")} FROM ${qualified(target.name)} t`,
      keyNames(key.columns),
    );
    return [{ ...INVERSE.add, rows: name, values: new Map() }];
  }
  const steps: PatchStep[] = [];
  for (const [index, { op, columns, rows }] of run.undo.steps.entries()) {
    if (rows === 0) continue;
    const select = saved(undoing, index + 1, `u.start::${target.period.type} AS start, u.image`);
    const { name, count } = await stage.table(`step_${index + 1}`, select, [...keyNames(key.columns), "start"]);
    if (count !== rows) throw undoDataGone(run.run);
    const values = columnsNamed(target, run, columns).map(
      (column, place) => [column.name, fromText("c.image")(column, place)] as const,
    );
    steps.unshift({ ...INVERSE[op], rows: name, values: new Map(values) });
  }
  return steps;
}
