import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { displayIdent, displayName, ident, isoTime, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { RowCounts } from "../ledger/entries.ts";
import { type StoredShape, stands } from "../ledger/find-ledger.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { hiddenTargetRows } from "../load/definition-blockers.ts";
import { lookInside } from "../load/open-load.ts";
import { editedKeys, keyFingerprints, tableFingerprint } from "../patch/key-states.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { matchKey } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { FINGERPRINT_STEP, type UndoRecord } from "../patch/undo-data.ts";
import { named, staged } from "../table/comparing.ts";
import { historySettings } from "../table/settings.ts";
import { plainColumns, type Target } from "../table/target.ts";
import { stageUndoChanges } from "./undo-changes.ts";
import { columnsNamed, stageUndoneKeys, stageUndoSteps, type Undoing, undoDataGone } from "./undo-steps.ts";

export async function stageUndo(
  stage: Stage,
  options: HistoryOptions,
  { previewed }: StagingOptions,
  note?: string,
): Promise<Patch> {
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
  const changes = await stageUndoChanges(undoing, keys, steps, previewed);
  const states = previewed
    ? (await stage.table("states", keyFingerprints(target, key, keys, found.table.columns), ["key_id"])).name
    : undefined;
  const { ledger } = target;
  const undoes = [run.run, ...run.later];
  const tidying = [
    ...run.undo.addedColumns.map((name) => `ALTER TABLE ${qualified(target.name)} DROP COLUMN ${ident(name)}`),
    `DELETE FROM ${qualified(ledger.undo)} WHERE run = ${run.run}`,
    ...(ledger.memoryExists ? [`DELETE FROM ${qualified(ledger.memory)} WHERE run >= ${run.run}`] : []),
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
      rows: run.rows,
      writes: true,
      whole: "An undo reverses a whole run.",
      details: { note },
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
    },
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
  /** The earliest time that it changed. */
  readonly since: string;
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
        `SELECT run, ${isoTime("at")} AS at, ${isoTime("until")} AS until, key_columns AS "keyColumns", shape - 'details' AS shape, undo,
           ${isoTime("least(at, (shape #>> '{details,dated,from}')::timestamptz)")} AS since,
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
