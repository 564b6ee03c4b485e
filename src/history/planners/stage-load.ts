/** From a definition to a patch, inside a transaction that the caller has opened. */

import type { Definition } from "../../definition/definition.ts";
import { openSource } from "../../source/open-source.ts";
import type { Source } from "../../source/source.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { checkLoad } from "../load/check-load.ts";
import { distributeSql, distributionOf, goParallel, ONE_AT_A_TIME } from "../load/cluster.ts";
import type { Load, LoadOptions } from "../load/load.ts";
import { addedColumns } from "../load/load.ts";
import {
  loadOf,
  lookInside,
  missingSchemas,
  sourceRequest,
  sourceSql,
  withDefinedTimes,
  withLongPauses,
} from "../load/open-load.ts";
import { isProtected, openTargetGuards, privateNotice } from "../load/protected-source.ts";
import type { Schedule } from "../load/schedule.ts";
import { checkDeletedWhen, checkScope, scopeOf } from "../load/scope.ts";
import { emptySource } from "../load/snapshots.ts";
import { convertOrFail, sourceRows } from "../load/source-side.ts";
import type { Survey } from "../load/survey.ts";
import { addColumnsSql, createIndexesSql, createSchemaSql, createTargetSql } from "../load/target-ddl.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import { titled } from "../patch/patch.ts";
import { putBack } from "../patch/put-back.ts";
import type { Stage } from "../patch/stage.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { historySettings } from "../table/settings.ts";
import type { Target } from "../table/target.ts";
import type { Particulars } from "./assemble.ts";
import { assemblePatch } from "./assemble.ts";
import { readLog } from "./claims/log.ts";
import type { Planned } from "./planner.ts";
import { planNothing } from "./planner.ts";
import { readSnapshots } from "./read-snapshots.ts";
import type { Occasion } from "./stamp.ts";

/** What a load's source comes to, be it snapshots or a log. */
export interface Reading extends Occasion, Pick<Patch, "judge"> {
  readonly planned: Planned;
  /** The source has no row in scope. */
  readonly empty: boolean;
  readonly snapshots: Schedule["snapshots"];
  readonly survey?: Survey;
  readonly about: Pick<PlanSummary, "at" | "blockers" | "notices"> & Partial<PlanSummary>;
}

export interface LoadRequest {
  readonly definition: Definition;
  readonly options: LoadOptions;
}

export interface OpenedLoad extends LoadRequest {
  readonly target: Target;
  readonly source: Source;
}

export async function stageLoad(
  stage: Stage,
  definition: Definition,
  options: LoadOptions,
  staging: StagingOptions,
): Promise<Patch> {
  const opened = await openLoad(stage, { definition, options }, staging);
  stage.statements.push(...(await sourceSql(stage.db, opened.source)));
  return stageOpened(stage, opened, staging);
}

/** Reads whatever must be copied, and no row of the target, so it needs no lock on that. */
export async function openLoad(
  { db, progress }: Stage,
  { definition, options: given }: LoadRequest,
  staging: StagingOptions,
): Promise<OpenedLoad> {
  const options = withDefinedTimes(definition, given);
  if (!staging.previewed) await db.script(ONE_AT_A_TIME);
  const target = await locateTarget(db, definition);
  await db.script(historySettings(target.timeZone, target.workMem));
  await goParallel(db, target);
  progress("Reading the source");
  const request = sourceRequest(definition, options, target, staging.sourceScratch, progress);
  const open = (): Promise<Source> => openSource(db, definition, { ...request, mayStartAgain: staging.mayStartAgain });
  const source = await (definition.source.kind === "files" ? withLongPauses(db, open) : open());
  return { definition, options, target, source };
}

export async function stageOpened(stage: Stage, opened: OpenedLoad, staging: StagingOptions): Promise<Patch> {
  const { db } = stage;
  const { definition, options, source } = opened;
  const { target, hasRows } = await lookInside(db, opened.target);
  const stated = loadOf(definition, options, target, source);
  await checkScope(db, stated);
  await checkDeletedWhen(db, stated);
  const load = (await isBareDeletes(db, stated))
    ? { ...loadOf({ ...definition, onMissingColumn: "null" }, options, target, source), definition }
    : stated;
  const distribution = await distributionOf(db, load);

  stage.progress("Comparing source and target");
  const loading = {
    stage,
    load,
    shape: load,
    hasRows: hasRows && !source.skipped,
    previewed: staging.previewed,
    convert: convertOrFail,
  };
  const isLog = definition.eventTime !== undefined && !source.skipped;
  const reading = isLog ? await readLog(loading) : await readSnapshots(loading, staging.mayReadInPlace ?? false);
  const { planned, snapshots, about } = reading;
  const empty = reading.empty && !planned.blockers?.length;
  if (empty && !source.skipped && definition.errorIfEmpty) throw emptySource(source.label);
  const skipped =
    source.skipped || (empty && (definition.skipIfEmpty || (about.replay === true && snapshots.length === 0)));

  const added = addedColumns(load);
  const lostRun = hasRows && !skipped ? await putBack(db, target, reading.survey?.latest) : undefined;
  const protectedSource = await isProtected(db, load);
  const isPrivate = protectedSource && !target.table;
  const common = {
    kind: "load",
    source: source.label,
    where: scopeOf(load),
    details: { ...about.details, note: options.note, startsPrivate: isPrivate || undefined },
  } as const;
  const particulars: Particulars = {
    ...reading,
    runId: options.runId,
    entry: {
      definition: definition.yaml,
      withDelete: load.withDelete,
      bounds: snapshots.map(({ interval }) => interval.bound),
    },
    ddl: { shared: (await missingSchemas(db, target)).map(createSchemaSql) },
    about: { ...about, ...common },
  };
  if (skipped) {
    const why = source.skipped ? "The loop query gave no row" : `${source.label} has no rows`;
    const notices = [...source.notices, `${why}, so nothing is loaded.`];
    return assemblePatch(loading, await planNothing(loading, "skipped"), {
      ...particulars,
      about: { ...particulars.about, skipped, notices },
    });
  }
  const checked = await checkLoad(db, load, reading, hasRows);
  return assemblePatch(loading, planned, {
    ...particulars,
    added,
    leaveOut: options.leaveOut,
    ddl: {
      ...particulars.ddl,
      before: target.table
        ? addColumnsSql(load)
        : [...createTargetSql(load), ...(distribution ? distributeSql(target, distribution) : [])],
      after: target.table ? [] : titled("Building indexes", await createIndexesSql(db, load)),
      addedColumns: target.table ? namesOf(added) : [],
      altersTable: added.length > 0,
    },
    about: {
      ...particulars.about,
      createsTarget: !target.table,
      newColumns: load.newColumns,
      details: { ...common.details, protectedSource: (protectedSource && !isPrivate) || undefined },
      guards: protectedSource ? await openTargetGuards(db, load) : [],
      blockers: [...(lostRun ? [lostRun] : []), ...checked.blockers, ...about.blockers],
      notices: [...source.notices, ...checked.notices, ...about.notices, ...(isPrivate ? [privateNotice(load)] : [])],
    },
  });
}

/** A batch of nothing but deletes, as in JSON, may lack the columns that they have no use for. */
async function isBareDeletes(db: Connection, load: Load): Promise<boolean> {
  if (load.definition.deletedWhen === undefined || load.valueColumns.every((column) => column.source)) return false;
  return (await db.query(`SELECT FROM ${sourceRows(load, "live")} s LIMIT 1`)).rowCount === 0;
}
