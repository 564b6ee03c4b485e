/** The engine's public face: all that the rest of yore may import. */

export { DEFAULT_LOCK_TIMEOUT } from "./apply/lock.ts";
export { missingRights } from "./apply/rights.ts";
export { refuseUnlessWritable } from "./apply/write.ts";
export {
  type ChangeKind,
  type Counts,
  changeKinds,
  listRuns,
  type RowCounts,
  type Run,
  type RunDetails,
  type RunKind,
  zoneOf,
} from "./ledger/entries.ts";
export { ledgerGrants, stands } from "./ledger/find-ledger.ts";
export { derivedName, undoTable } from "./ledger/ledger-ddl.ts";
export { findTarget, knownKey, locateTarget, openHistory } from "./ledger/open-target.ts";
export { grantsSql } from "./load/grants.ts";
export type { LoadOptions } from "./load/load.ts";
export { loadOf, sourceRequest } from "./load/open-load.ts";
export { isCount, sinceEpoch } from "./load/row-time.ts";
export { setUpSql } from "./load/set-up.ts";
export { stateTableSql } from "./load/target-ddl.ts";
export type { Change, ChangeFilter, ChangeSet, ColumnChanges, ValuePair } from "./patch/change.ts";
export { fieldOf } from "./patch/change-set.ts";
export type { Stager } from "./patch/patch.ts";
export type { Blocker, PlanSummary } from "./patch/summary.ts";
export type { Choice } from "./plan/leave-out.ts";
export { openPlan } from "./plan/open-plan.ts";
export type { Plan, Receipt } from "./plan/plan.ts";
export { writeUnattended } from "./plan/unattended.ts";
export type { Assignment } from "./planners/claims/correction-values.ts";
export { type Retracted, readRetracted } from "./planners/claims/retraction-ledger.ts";
export { type Correction, stageCorrection } from "./planners/correct.ts";
export { type EraseOptions, stageErase } from "./planners/erase/erase.ts";
export { type Renaming, stageRename } from "./planners/rename.ts";
export { type Disputes, readDisputes } from "./planners/repair/disputes.ts";
export { type RepairOptions, stageRepair } from "./planners/repair/repair.ts";
export { type Retraction, stageRetraction } from "./planners/retract.ts";
export { stageLoad } from "./planners/stage-load.ts";
export { stageUndo } from "./planners/undo.ts";
export { nextInLine, type UndoRequest } from "./planners/undo-run.ts";
export { type Activity, type Changes, type ChangesQuery, readChanges, uncountedChanges } from "./read/changes.ts";
export { type CheckReport, checkHistory } from "./read/check.ts";
export { type Diff, diffRun, diffTimes } from "./read/diff.ts";
export { badKey, type FoundKeys, keyFromWords, searchKeys } from "./read/keys.ts";
export { beginReading, liveAt, readHistory, readMoment } from "./read/read-history.ts";
export { isLiveNow, readTimeline, type Timeline, type Version } from "./read/timeline.ts";
export { readTrend, type Series, type Trend, type TrendQuery } from "./read/trend.ts";
export { joinSql, viewsSql } from "./read/views.ts";
export { isPlanFile } from "./saved/plan-file.ts";
export { historyOfSaved, planIdOf, readSavedPlan, type SavedPlan, stageSaved } from "./saved/restore.ts";
export { whyUnsavable } from "./saved/save.ts";
export { comparable, comparableList, keyIs, named, stageAs, staged } from "./table/comparing.ts";
export { isLive } from "./table/flags.ts";
export {
  flagRoles,
  type LayoutName,
  layoutNames,
  layouts,
  type Role,
  recogniseLayout,
  roles,
} from "./table/layouts.ts";
export { endOf, periodIso, startOf } from "./table/periods.ts";
export { historySettings } from "./table/settings.ts";
export { plainColumns, type Target } from "./table/target.ts";
export { hasBusinessKey, isNamedLike, isTime, namedLike, snakeCase, technicalNames } from "./table/usual-names.ts";
