import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { displayIdent, displayName, ident, isoTime, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { type StoredShape, stands } from "../ledger/find-ledger.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { hiddenTargetRows } from "../load/definition-blockers.ts";
import { lookInside } from "../load/open-load.ts";
import { editedKeys, keyFingerprints, tableFingerprint } from "../patch/key-states.ts";
import type { StagedUndo, StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { matchKey } from "../patch/steps.ts";
import type { Blocker, RowCounts } from "../patch/summary.ts";
import { FINGERPRINT_STEP, UNDO_DEPTH, type UndoRecord } from "../patch/undo-data.ts";
import { named, staged } from "../table/comparing.ts";
import { historySettings } from "../table/settings.ts";
import { plainColumns, type Target } from "../table/target.ts";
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

export interface RunToUndo {
  readonly run: number;
  readonly at: string;
  readonly until: string | null;
  readonly keyColumns: readonly string[];
  readonly shape: StoredShape;
  readonly undo: UndoRecord;
  /** What undoing it does, which is the reverse of what it did. */
  readonly rows: RowCounts;
  /** The no-change runs after it. */
  readonly later: readonly number[];
}

export async function runToUndo(db: Connection, { name, ledger }: Target): Promise<RunToUndo> {
  if (ledger.runsExist && !ledger.readable) {
    throw new Refusal({
      code: "ledger_unreadable",
      cause: `This role cannot read ${displayName(ledger.runs)}.`,
      fix: "Have the owner run what `yore ddl --grant ROLE` prints.",
    });
  }
  const runs = qualified(ledger.runs);
  const [found] = ledger.lastLoad
    ? await db.records<RunToUndo>(
        `SELECT run, ${isoTime("at")} AS at, ${isoTime("until")} AS until, key_columns AS "keyColumns", shape, undo,
           json_build_object('added', rows_removed, 'altered', rows_altered, 'removed', rows_added) AS rows,
           ARRAY(SELECT run FROM ${runs} l WHERE ${stands(ledger, "l")} AND l.run > r.run ORDER BY run) AS later
         FROM ${runs} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL ORDER BY run DESC LIMIT 1`,
      )
    : [];
  if (found) return found;
  throw new Refusal({
    code: "nothing_to_undo",
    cause: `No run that still stands has written to ${displayName(name)}.`,
    fix: "`yore runs` lists its runs.",
  });
}

export function undoDataGone(run: number): Refusal {
  return new Refusal({
    code: "undo_data_gone",
    cause: `The undo data of run ${run} is gone: it is kept for a target's latest ${UNDO_DEPTH} writing runs.`,
    fix: `To correct that load, run it again from a mended source with --restate ${run}.`,
  });
}
