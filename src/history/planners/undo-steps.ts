/** A run's undo data as a row patch: each step's inverse, last step first. */

import { Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayIdent, displayName, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Stage } from "../patch/stage.ts";
import { type KeyMatch, keyMatchFor, keyNames, type PatchStep } from "../patch/steps.ts";
import { FINGERPRINT_STEP, fromText, savedEntries, UNDO_DEPTH } from "../patch/undo-data.ts";
import { comparableList, named, stageAs } from "../table/comparing.ts";
import { startOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { RunToUndo } from "./undo-run.ts";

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
      fix: "If it was renamed, give it that name back. Otherwise take the load back with `yore retract`.",
    });
  });
}

/** The keys that the run wrote, with the `fingerprint` that it left each with. After a first load, those are all keys. */
export async function stageUndoneKeys(
  stage: Stage,
  target: Target,
  run: RunToUndo,
): Promise<{ key: KeyMatch; keys: string }> {
  const columns = columnsNamed(target, run, run.keyColumns);
  const names = keyNames(columns);
  const select = run.undo.wasEmpty
    ? `SELECT row_number() OVER () AS key_id, * FROM (SELECT DISTINCT ON (${comparableList(columns, named("t"))})
  ${stageAs(columns, named("t"), "k").join(", ")} FROM ${qualified(target.name)} t) k`
    : `SELECT key_id, ${names.join(", ")}, fingerprint::bigint FROM (${savedEntries(target.ledger, run.run, columns, FINGERPRINT_STEP, ["fingerprint"])}) e`;
  const { name: keys, count } = await stage.table("keys", select, ["key_id", ...names]);
  const wrote = run.undo.steps.some((step) => step.rows > 0);
  if (count === 0 && wrote && (await erasedFrom(stage.db, target, run, FINGERPRINT_STEP)) === 0)
    throw undoDataGone(run.run);
  return { keys, key: await keyMatchFor(stage.db, columns, keys) };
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
    const images = columns.map((_, place) => `v${place + 1}`);
    const entries = savedEntries(target.ledger, run.run, key.columns, index + 1, ["start", ...images]);
    const imaged = columnsNamed(target, run, columns);
    const typed = stageAs(imaged, (column, place) => fromText(column, `v${place + 1}`), "v");
    const select = `SELECT ${[...keyNames(key.columns), `start::${target.period.type}`, ...typed].join(", ")} FROM (${entries}) e`;
    const { name, count } = await stage.table(`step_${index + 1}`, select, [...keyNames(key.columns), "start"]);
    if (count !== rows && count + (await erasedFrom(stage.db, target, run, index + 1)) !== rows)
      throw undoDataGone(run.run);
    const values = imaged.map((column, place) => [column.name, `c.${images[place]}`] as const);
    steps.unshift({ ...INVERSE[op], rows: name, values: new Map(values) });
  }
  return steps;
}

/** How many of a step's entries have been erased. An erase notes that under the step's negative, less one. */
export function erasedFrom(db: Connection, { ledger }: Target, { run }: RunToUndo, step: number): Promise<number> {
  return db.count(
    `SELECT sum(entries[1][1]::bigint) FROM ${qualified(ledger.undo)} WHERE run = ${run} AND step = ${-1 - step}`,
  );
}

export function undoDataGone(run: number): Refusal {
  return new Refusal({
    code: "undo_data_gone",
    cause: `The undo data of run ${run} is gone: it is kept for a target's latest ${UNDO_DEPTH} writing runs.`,
    fix: `To correct that load, use --restate ${run}, and give the source as it should have been then with --source or --file.`,
  });
}
