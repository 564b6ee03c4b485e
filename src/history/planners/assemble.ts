import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { databaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { unfillableRoles } from "../load/definition-blockers.ts";
import type { RowShape } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import { rejectedRows } from "../load/rejected-rows.ts";
import type { Schedule } from "../load/schedule.ts";
import { unstorableRows } from "../load/unstorable-rows.ts";
import { brokenKeys, type KeyStates, stageKeyStates } from "../patch/key-states.ts";
import type { Measured, Patch, PatchDdl, PatchEntry } from "../patch/patch.ts";
import type { PatchStep } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { endOf, isOpen, periodIso, startOf } from "../table/periods.ts";
import { timeSettings } from "../table/settings.ts";
import { lastShape, type StoredShape } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";
import { plainColumns } from "../table/target.ts";
import type { Planned, Work } from "./planner.ts";
import type { Occasion } from "./stamp.ts";
import { stampOf } from "./stamp.ts";

/** What a run says of itself, beside what its planner has staged. */
export interface Particulars extends Occasion, Pick<Patch, "about" | "leaveOut" | "judge"> {
  readonly entry?: Partial<PatchEntry>;
  readonly ddl?: PatchDdl;
  /** The columns that it creates, technical ones aside. */
  readonly added?: readonly Column[];
  /** It is meant for keys whose periods are broken. */
  readonly mendsFaults?: boolean;
  /** Those of a load. */
  readonly snapshots?: Schedule["snapshots"];
}

/** Makes a patch of what a planner has staged: signs its rows, and adds the checks that every writer needs. */
export async function assemblePatch(work: Work, planned: Planned, particulars: Particulars): Promise<Patch> {
  const { stage, shape, hasRows, previewed } = work;
  const { db } = stage;
  const { target, keyColumns, valueColumns, storedColumns } = shape;
  const { key, keys, openSince } = planned;
  const { about, ddl = {} } = particulars;

  stage.progress("Checking the keys to be written");
  const everyKey = previewed || storedColumns.some(isUsedAs("carried"));
  const { states, rowPrints }: Partial<KeyStates> =
    hasRows && !about.skipped ? await stageKeyStates(stage, target, key, keys, { previewed, everyKey, openSince }) : {};
  const stamp = await stampOf(db, work, particulars, planned.values);
  const steps = await underHashSettings(db, shape, planned.steps(stamp, states));
  const adopted = hasRows && !target.ledger.lastLoad && !about.skipped ? await timesHeld(db, target) : undefined;
  const columns = [...plainColumns(target), ...(particulars.added ?? [])];

  return {
    stage,
    target,
    key,
    keys,
    states,
    rowPrints,
    steps,
    present: planned.present,
    memory: planned.memory,
    allNew: planned.allNew,
    unstaged: planned.unstaged,
    columns,
    changes: {
      relation: planned.changes,
      keyColumns,
      valueColumns,
      isCompared: isUsedAs("data", "inplace"),
      datedByLoad: planned.datedByLoad,
    },
    ddl: {
      ...ddl,
      shared: [...(ddl.shared ?? []), ...stamp.installing],
      installsPgcrypto: stamp.installing.length > 0,
    },
    about: {
      ...about,
      blockers: about.skipped
        ? []
        : [...(about.blockers ?? []), ...unfillableRoles(target, stamp.openEnd), ...(planned.blockers ?? [])],
    },
    entry: {
      shape: storedShape(shape, stamp.openEnd),
      undoable: true,
      runId: particulars.runId,
      unread: particulars.snapshots?.map(({ unread }) => unread),
      adoptedUntil: adopted?.until ?? undefined,
      ...particulars.entry,
    },
    leaveOut: particulars.leaveOut,
    async judge(reviewing: Connection, measured: Measured): Promise<Partial<PlanSummary>> {
      const { leftOut } = measured;
      const judged = await particulars.judge?.(reviewing, measured);
      return {
        ...judged,
        guards: [...(judged?.guards ?? []), ...(about.guards ?? [])],
        details: { ...about.details, ...judged?.details, adoptedFrom: adopted?.from ?? undefined },
        blockers: [
          ...(judged?.blockers ?? []),
          ...(particulars.mendsFaults ? [] : await brokenKeys(reviewing, { target, key, keys, states }, leftOut)),
          ...(await rejectedRows(reviewing, shape, { key, steps }, leftOut)),
          // A run that no one previews meets the server's own refusal, and writes nothing.
          ...(previewed
            ? await unstorableRows(reviewing, stage.scratch, { target, key, keys, steps, columns }, leftOut)
            : []),
        ],
      };
    },
  };
}

/** BIS computes its hashes under the database's own settings, which the text of a time depends on. */
async function underHashSettings(
  db: Connection,
  { target, storedColumns }: RowShape,
  steps: PatchStep[],
): Promise<PatchStep[]> {
  const hashes = namesOf(storedColumns.filter(isUsedAs("hash")));
  if (hashes.length === 0) return steps;
  const { timeZone, dateStyle } = await databaseDefaults(db);
  const settings = { enter: timeSettings(timeZone, dateStyle), leave: timeSettings(target.timeZone) };
  return steps.map((step) => (hashes.some((name) => step.values.has(name)) ? { ...step, settings } : step));
}

/** The earliest and the latest boundary of a table. */
function timesHeld(db: Connection, target: Target): Promise<{ from: string | null; until: string | null }> {
  const [start, end] = [startOf(target, "t"), `CASE WHEN NOT ${isOpen(target, "t")} THEN ${endOf(target, "t")} END`];
  return db.one(
    `SELECT ${periodIso(`min(${start})`)} AS from, ${periodIso(`max(greatest(${start}, ${end}))`)} AS until
     FROM ${qualified(target.name)} t`,
  );
}

function storedShape(shape: RowShape, openEnd: string | null): StoredShape {
  const { target, dataColumns, valueColumns, storedColumns, excluded = [] } = shape;
  const flagged = Object.entries(target.flags).filter(([role]) => role in target.roles);
  return {
    layout: target.layout.name,
    columns: Object.fromEntries(Object.entries(target.roles).map(([role, column]) => [role, column.name])),
    flags: Object.fromEntries(flagged),
    endOfTime: target.endOfTime,
    openEnd,
    periodEnd: target.endStep ? "inclusive" : "exclusive",
    endStep: target.endStep,
    timeZone: target.timeZone,
    dataColumns: namesOf(dataColumns),
    inplaceColumns: namesOf(valueColumns.filter(isUsedAs("inplace"))),
    ignoredColumns: namesOf(valueColumns.filter(isUsedAs("ignore"))),
    keptColumns: namesOf(storedColumns.filter(({ lost }) => lost === "keep")),
    excludedColumns: [...new Set([...(lastShape(target)?.excludedColumns ?? []), ...excluded])],
  };
}
