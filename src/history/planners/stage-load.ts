/** From a definition to a staged plan, inside a transaction that the caller has opened. */

import type { Definition } from "../../definition/definition.ts";
import { openSource } from "../../source/open-source.ts";
import { databaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import { isValueError } from "../../warehouse/sql-error.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { lackingColumns, loadNotices, nullInOlderRows, splitNotices } from "../load/column-blockers.ts";
import { definitionBlockers, flagBlockers } from "../load/definition-blockers.ts";
import { addedColumns, isUsedAs } from "../load/load.ts";
import { findMisfits } from "../load/misfits.ts";
import { loadOf, lookInside, missingSchemas, sourceRequest } from "../load/open-load.ts";
import { scheduleLoad } from "../load/schedule.ts";
import { checkScope } from "../load/scope.ts";
import { emptySource, refuseTwoTimes } from "../load/snapshots.ts";
import { convertOrFail, sourceSide } from "../load/source-side.ts";
import { createIndexesSql } from "../load/target-ddl.ts";
import { stageKeyStates } from "../patch/key-states.ts";
import type { StagedLoad, StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { createRowTypeSql } from "../patch/staged-changes.ts";
import type { LoadOptions } from "../patch/summary.ts";
import { planRewrite } from "../plan/rewrite/plan-rewrite.ts";
import { historySettings, timeSettings } from "../table/settings.ts";
import { plainColumns } from "../table/target.ts";
import { planPlain } from "./forward.ts";
import { type Planned, type Planning, planNothing } from "./planner.ts";
import { stampOf } from "./row-values.ts";

export async function stageLoad(
  stage: Stage,
  definition: Definition,
  options: LoadOptions,
  staging: StagingOptions,
): Promise<StagedLoad> {
  const { db } = stage;
  const { reviewed } = staging;
  refuseTwoTimes(options);
  const { target, hasRows } = await lookInside(db, await locateTarget(db, definition));
  const defaults = target.roles.hash_key || target.roles.hash_data ? await databaseDefaults(db) : undefined;
  await db.script(historySettings(target.timeZone));
  stage.progress("Reading the source");
  const source = await openSource(
    db,
    definition,
    sourceRequest(definition, options, target, staging.sourceScratch, stage.progress),
  );
  const load = loadOf(definition, options, target, source);
  await checkScope(db, load);

  stage.progress("Comparing source and target");
  const schedule = await scheduleLoad(db, load, hasRows && !source.skipped);
  const rowType = stage.scratch.sql("row", "TYPE");
  await stage.run(createRowTypeSql(rowType, load.valueColumns));
  const unstaged =
    Boolean(staging.mayReadInPlace) &&
    !target.table &&
    schedule.plain &&
    source.kept !== "computed" &&
    !options.leaveOut;
  const planning = {
    stage,
    load,
    schedule,
    hasRows,
    rowType,
    reviewed,
    unstaged,
    source: sourceSide(load, convertOrFail),
  };
  const nothing = source.skipped || schedule.snapshots.length === 0;
  const compared = nothing ? await planNothing(planning, "changes") : await runPlanner(planning);
  const empty = !source.skipped && compared.blockers.length === 0 && compared.sourceRows.every((rows) => rows === 0);
  if (empty && definition.errorIfEmpty) throw emptySource(source.label);
  const skipped = nothing || (empty && definition.skipIfEmpty);
  const planned = skipped && !nothing ? await planNothing(planning, "nothing") : compared;

  stage.progress("Checking the keys to be written");
  const everyKey = reviewed || load.storedColumns.some(isUsedAs("carried"));
  const states =
    hasRows && !skipped
      ? await stageKeyStates(stage, target, planned.key, planned.keys, { reviewed, everyKey })
      : undefined;
  const stamp = await stampOf(db, load, schedule, planned.values);
  const lacking = lackingColumns(load, schedule);
  const blockers = skipped
    ? []
    : [
        ...definitionBlockers(load, stamp.openEnd),
        ...lacking.blockers,
        ...(await flagBlockers(db, load, schedule.survey, hasRows)),
        ...(hasRows ? await nullInOlderRows(db, load) : []),
        ...schedule.blockers,
        ...planned.blockers,
      ];
  const { keyColumns, valueColumns } = load;
  const adopts = hasRows && !target.ledger.lastLoad;
  return {
    kind: "load",
    stage,
    target,
    load,
    schedule,
    skipped,
    key: planned.key,
    keys: planned.keys,
    present: planned.present,
    changes: {
      relation: planned.changes,
      keyColumns,
      valueColumns,
      isCompared: isUsedAs("data", "inplace"),
      marked: planned.marked,
    },
    steps: planned.steps(stamp, states),
    states,
    columns: [...plainColumns(target), ...addedColumns(load)],
    sourceRows: planned.sourceRows,
    unfit: planned.unfit ?? [],
    targetWasEmpty: !hasRows,
    allNew: planned.allNew,
    unstaged,
    adoptedUntil: adopts
      ? ([schedule.survey.latest, schedule.snapshots[0]?.at.iso].filter(Boolean).sort().at(-1) ?? null)
      : null,
    openEnd: stamp.openEnd,
    missingSchemas: await missingSchemas(db, target),
    indexes: target.table || skipped ? [] : await createIndexesSql(db, load),
    installsPgcrypto: stamp.installsPgcrypto ? stamp.digestSchema : undefined,
    hashSettings: defaults && timeSettings(defaults.timeZone, defaults.dateStyle),
    blockers,
    notices: skipped
      ? [
          ...source.notices,
          source.skipped
            ? "The loop query gave no row, so nothing is loaded."
            : `${source.label} has no rows, so nothing is loaded.`,
        ]
      : [
          ...source.notices,
          ...loadNotices(load),
          ...(hasRows && schedule.backfill ? splitNotices(load) : []),
          ...schedule.notices,
          ...lacking.notices,
        ],
  };
}

/** A value that does not fit stops the first try. The second lists all such values, and works out the rest. */
async function runPlanner(planning: Planning): Promise<Planned> {
  const planner = planning.schedule.plain ? planPlain : planRewrite;
  try {
    return await planning.stage.attempt(() => planner(planning));
  } catch (error) {
    const misfits = isValueError(error) ? await findMisfits(planning.stage, planning.load) : undefined;
    if (!misfits?.blockers.length) throw error;
    const planned = await planner({ ...planning, source: misfits.source });
    return { ...planned, unfit: misfits.unfit, blockers: [...misfits.blockers, ...planned.blockers] };
  }
}
