import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { displayIdent, displayName, ident, qualified } from "../../warehouse/sql.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { hiddenTargetRows } from "../load/definition-blockers.ts";
import { lookInside } from "../load/open-load.ts";
import { keyFingerprints } from "../patch/fingerprints.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import { lostRuns } from "../patch/put-back.ts";
import type { Stage } from "../patch/stage.ts";
import { FINGERPRINT_STEP } from "../patch/undo-data.ts";
import { staged } from "../table/comparing.ts";
import { historySettings } from "../table/settings.ts";
import { plainColumns } from "../table/target.ts";
import { renamingBack, stageRename } from "./rename.ts";
import { refuseNarrowed, undoBlockers } from "./undo-blockers.ts";
import { stageUndoChanges } from "./undo-changes.ts";
import { NOTHING_WRITTEN, runsFrom, runToUndo, type UndoRequest } from "./undo-run.ts";
import { erasedFrom, stageUndoneKeys, stageUndoSteps } from "./undo-steps.ts";

export async function stageUndo(
  stage: Stage,
  options: HistoryOptions,
  staging: StagingOptions,
  request: UndoRequest = {},
): Promise<Patch> {
  const { db } = stage;
  const { previewed } = staging;
  const { target: found } = await lookInside(db, await locateTarget(db, options));
  if (!found.table) throw await unknownTable(db, found.name, options.locate?.("target"));
  if (found.table.rowSecurity) throw new Refusal(hiddenTargetRows(found));
  const next = await runToUndo(db, found, previewed ? { run: request.run } : request);
  if (next.kind === "rename") {
    const undoes = await runsFrom(db, found, next.run);
    const about = { kind: "undo", source: `run ${next.run}`, undoes, details: { note: request.note } } as const;
    return stageRename(stage, options, staging, renamingBack(next.details), about);
  }
  // The undo data is text, written in the run's own zone.
  const target = { ...found, timeZone: next.shape.timeZone };
  await db.script(historySettings(target.timeZone, target.workMem));
  const lost = next.undo === NOTHING_WRITTEN ? [] : await lostRuns(db, target);
  const run = lost.length > 0 ? { ...next, undo: NOTHING_WRITTEN, rows: { added: 0, altered: 0, removed: 0 } } : next;
  stage.progress(`Reading the undo data of run ${run.run}`);
  const { key, keys } = await stageUndoneKeys(stage, target, run);
  const undoing = { stage, target, run, key };
  await refuseNarrowed(undoing);
  const steps = await stageUndoSteps(undoing);
  const blockers = run.undo === NOTHING_WRITTEN ? [] : await undoBlockers(undoing, keys, steps);
  stage.progress("Working out the changes");
  const changes = await stageUndoChanges(undoing, keys, steps, previewed);
  const states = previewed
    ? (await stage.table("states", keyFingerprints(target, key, keys, found.table.columns), ["key_id"])).name
    : undefined;
  const { ledger } = target;
  const oldest = lost.at(-1) ?? run.run;
  const undoes = await runsFrom(db, target, oldest);
  const later = undoes.filter((each) => each > run.run).length;
  const lostKey = run.erasedBy !== null && (await erasedFrom(db, target, run, FINGERPRINT_STEP)) > 0;
  const tidying = [
    ...run.undo.addedColumns.map((name) => `ALTER TABLE ${qualified(target.name)} DROP COLUMN ${ident(name)}`),
    `DELETE FROM ${qualified(ledger.undo)} WHERE run >= ${oldest}`,
    ...(ledger.memoryExists ? [`DELETE FROM ${qualified(ledger.memory)} WHERE run >= ${oldest}`] : []),
  ];
  return {
    stage,
    target,
    key,
    keys: `(SELECT ${["key_id", ...key.columns.map(staged("k", "k"))].join(", ")} FROM ${keys} k)`,
    states,
    changes,
    steps,
    columns: plainColumns(target),
    ddl: { after: tidying.map((sql) => ({ sql })), altersTable: run.undo.addedColumns.length > 0 },
    entry: { shape: ledger.lastLoad?.shape ?? run.shape, undoable: false },
    about: {
      kind: "undo",
      source: `run ${run.run}`,
      at: run.at,
      until: run.until,
      undoes,
      ...(lostKey ? {} : { rows: run.rows }),
      writes: true,
      whole: "An undo reverses a whole run.",
      details: { note: request.note },
      blockers,
      notices: [
        ...run.undo.addedColumns.map(
          (name) => `The column ${displayIdent(name)}, which run ${run.run} added, is dropped.`,
        ),
        ...(run.undo.wasEmpty ? [`Run ${run.run} found ${displayName(target.name)} empty, so it is left empty.`] : []),
        ...(lost.length > 0
          ? [
              `${displayName(target.name)} has nothing of the ${counted(lost.length, "writing run")} from run ${oldest} on, so only its ledger changes.`,
            ]
          : []),
        ...(lostKey ? ["A key that this run wrote was erased since. It stays as it is."] : []),
        ...(later > 0 ? [`${counted(later, "later run")} that changed nothing will count as undone too.`] : []),
      ],
    },
  };
}
