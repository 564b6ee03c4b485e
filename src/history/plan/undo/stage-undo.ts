import type { HistoryOptions } from "../../../definition/definition.ts";
import { Refusal } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { unknownTable } from "../../../warehouse/catalog/describe-table.ts";
import { displayIdent, displayName, ident, qualified } from "../../../warehouse/sql.ts";
import { named, staged } from "../../layout/compare-sql.ts";
import { plainColumns } from "../../layout/history.ts";
import { locateTarget } from "../../layout/locate-target.ts";
import { historySettings } from "../../layout/settings.ts";
import { FINGERPRINT_STEP } from "../../ledger/undo-record.ts";
import { hiddenTargetRows } from "../checks/definition-blockers.ts";
import { editedKeys } from "../checks/edited-keys.ts";
import { keyFingerprints, tableFingerprint } from "../key-states.ts";
import { lookInside } from "../open-load.ts";
import type { Blocker } from "../plan.ts";
import { matchKey } from "../row-patch.ts";
import type { Stage } from "../stage.ts";
import type { StagedUndo, StagingOptions } from "../staged-plan.ts";
import { runToUndo, undoDataGone } from "./run-to-undo.ts";
import { stageUndoChanges } from "./undo-changes.ts";
import { columnsNamed, stageUndoneKeys, stageUndoSteps, type Undoing } from "./undo-steps.ts";

export async function stageUndo(
  stage: Stage,
  options: HistoryOptions,
  { reviewed }: StagingOptions,
): Promise<StagedUndo> {
  const { db } = stage;
  const { target: found } = await lookInside(db, await locateTarget(db, options));
  if (!found.table) throw await unknownTable(db, found.name, options.locate?.("target"));
  if (found.table.rowSecurity) throw new Refusal(hiddenTargetRows(found));
  const run = await runToUndo(db, found);
  // The undo data is text, written in the run's own zone.
  const target = { ...found, timeZone: run.shape.timeZone };
  await db.script(historySettings(target.timeZone));
  stage.progress(`Reading the undo data of run ${run.run}`);
  const { key, keys } = await stageUndoneKeys(stage, target, run);
  const undoing = { stage, target, run, key };
  const steps = await stageUndoSteps(undoing);
  const blockers = [...(await changedSince(undoing, keys)), ...(await filledSince(undoing, keys))];
  stage.progress("Working out the changes");
  const changes = await stageUndoChanges(undoing, keys, steps);
  const states = reviewed
    ? (await stage.table("states", keyFingerprints(target, key, keys, found.table.columns), ["key_id"])).name
    : undefined;
  return {
    kind: "undo",
    stage,
    target,
    key,
    keys: `(SELECT ${["key_id", ...key.columns.map(staged("k", "k"))].join(", ")} FROM ${keys} k)`,
    states,
    changes,
    steps,
    columns: plainColumns(target),
    undoes: [run.run, ...run.later],
    at: run.at,
    until: run.until,
    rows: run.rows,
    dropsColumns: run.undo.addedColumns,
    blockers,
    notices: [
      ...run.undo.addedColumns.map(
        (name) => `The column ${displayIdent(name)}, which run ${run.run} added, is dropped.`,
      ),
      ...(run.undo.wasEmpty ? [`Run ${run.run} found ${displayName(target.name)} empty, so it is left empty.`] : []),
      ...(run.later.length > 0
        ? [`${counted(run.later.length, "later run")} that changed nothing will count as undone too.`]
        : []),
    ],
  };
}

function changedBlocker(cause: string, run: number): Blocker {
  const fix = `Undoing would lose that work. Put those rows back as they were, or correct the load with --restate ${run}.`;
  return { code: "changed_since_run", cause, fix };
}

async function changedSince({ stage, target, run, key }: Undoing, keys: string): Promise<Blocker[]> {
  const columns = columnsNamed(target, run, run.undo.fingerprinted);
  if (!run.undo.wasEmpty) {
    const edited = await editedKeys(stage.db, target, key, keys, columns);
    const cause = `Since run ${run.run}, someone else has changed ${counted(edited?.count ?? 0, "key")} that it wrote (${edited?.examples}).`;
    return edited ? [{ ...changedBlocker(cause, run.run), rows: edited.rows }] : [];
  }
  const [whole] = await stage.db.records<{ same: boolean }>(
    `SELECT entries[1][1]::bigint IS NOT DISTINCT FROM (${tableFingerprint(target, columns)}) AS same
     FROM ${qualified(target.ledger.undo)} WHERE run = ${run.run} AND step = ${FINGERPRINT_STEP}`,
  );
  if (!whole) throw undoDataGone(run.run);
  return whole.same
    ? []
    : [
        changedBlocker(
          `Since run ${run.run} filled ${displayName(target.name)}, someone else has changed its rows.`,
          run.run,
        ),
      ];
}

/** A column to be dropped must hold nothing but what the run put there. */
async function filledSince({ stage, target, run, key }: Undoing, keys: string): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  for (const name of run.undo.addedColumns) {
    const { rowCount } = await stage.db.query(
      `SELECT FROM ${qualified(target.name)} t WHERE num_nonnulls(t.${ident(name)}) = 1
       AND NOT EXISTS (SELECT FROM ${keys} c WHERE ${matchKey(key, staged("c", "k"), named("t"))}) LIMIT 1`,
    );
    if (rowCount > 0)
      blockers.push(
        changedBlocker(`Someone else has filled ${displayIdent(name)}, which run ${run.run} added.`, run.run),
      );
  }
  return blockers;
}
