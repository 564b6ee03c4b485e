/** What a staged plan comes to, once some keys are left out of it. */

import { counted } from "../../text/count.ts";
import { displayName, ident } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { referencedRows } from "../apply/referenced-rows.ts";
import { missingRights } from "../apply/rights.ts";
import { guardsOf } from "../load/guards.ts";
import { addedColumns } from "../load/load.ts";
import { rejectedRows } from "../load/rejected-rows.ts";
import { scopeOf } from "../load/scope.ts";
import { evidence, underOwnNames } from "../patch/evidence.ts";
import { rowsOfKeys } from "../patch/key-states.ts";
import type { ReviewedPlan, StagedLoad, StagedPlan, StagedUndo } from "../patch/patch.ts";
import { changedColumnsOf, countsOf, isKept, type Tally, tallyChanges, totalOf } from "../patch/staged-changes.ts";
import type { PatchStep } from "../patch/steps.ts";
import type { Blocker, LoadSummary, PlanSummary, RowCounts } from "../patch/summary.ts";
import { comparableList, staged } from "../table/comparing.ts";
import { startOf, storedEndOf } from "../table/periods.ts";

interface Measured {
  readonly steps: readonly { readonly rows: number; readonly firsts: number }[];
  readonly leftOut: number;
  readonly present: number;
}

type Particulars = Omit<
  PlanSummary,
  "kind" | "target" | "layout" | "timeZone" | "leftOut" | "changedColumns" | "blockers" | "missingRights" | "notices"
>;

export async function reviewPlan(db: Connection, staged: StagedPlan, leftOut?: string): Promise<ReviewedPlan> {
  const { target } = staged;
  const known = staged.kind === "load" && !leftOut ? countsOfFirstLoad(staged) : undefined;
  const tallies = known?.tallies ?? (await tallyChanges(db, { ...staged.changes, leftOut }));
  const measured = known?.measured ?? (await measure(db, staged, leftOut));
  const particulars = staged.kind === "load" ? ofLoad(staged, tallies, measured) : ofUndo(staged, tallies);
  const stepCounts = measured.steps.map((step) => step.rows);
  const summary: PlanSummary = {
    kind: staged.kind,
    target: displayName(target.name),
    layout: target.layout.name,
    timeZone: target.timeZone,
    ...particulars,
    leftOut: measured.leftOut,
    changedColumns: changedColumnsOf(tallies, staged.changes),
    blockers: [
      ...staged.blockers,
      ...(await brokenKeys(db, staged, leftOut)),
      ...(staged.kind === "load" ? await rejectedRows(db, staged, leftOut) : []),
      ...(await referencedRows(db, { staged, leftOut, stepCounts })),
    ],
    missingRights: await missingRights(db, target, {
      removesRows: particulars.rows.removed > 0,
      altersTable:
        staged.kind === "undo"
          ? staged.dropsColumns.length > 0
          : !staged.skipped && addedColumns(staged.load).length > 0,
      installsPgcrypto: staged.kind === "load" && staged.installsPgcrypto !== undefined,
    }),
    notices: staged.notices,
  };
  return { staged, leftOut, summary, stepCounts };
}

function countsOfFirstLoad({
  allNew: count,
  schedule,
}: StagedLoad): { tallies: Tally[]; measured: Measured } | undefined {
  if (count === undefined) return undefined;
  return {
    tallies: schedule.snapshots.map(({ at }) => ({ at: at.iso, kind: "inserted", kept: true, count, columns: [] })),
    measured: { steps: [{ rows: count, firsts: count }], leftOut: 0, present: 0 },
  };
}

async function measure(db: Connection, { steps, present }: StagedPlan, leftOut: string | undefined): Promise<Measured> {
  const kept = `WHERE ${isKept(leftOut)}`;
  const counts = steps.map(
    ({ rows, firstTouch = "true" }) =>
      `(SELECT json_build_object('rows', count(*), 'firsts', count(*) FILTER (WHERE ${firstTouch})) FROM ${rows} c ${kept})`,
  );
  const [measured] = await db.records<Measured>(
    `SELECT ARRAY[${counts.join(", ")}]::json[] AS steps, ${leftOut ? `(SELECT count(*) FROM ${leftOut})` : "0"} AS "leftOut",
       ${present ? `(SELECT count(*) FROM ${present} c ${kept})` : "0"} AS present`,
  );
  return measured as Measured;
}

function ofLoad(staged: StagedLoad, tallies: readonly Tally[], measured: Measured): Particulars {
  const { load, schedule, skipped, target } = staged;
  const liveKeys: number[] = [];
  let everLive = schedule.survey.live;
  const loads = schedule.snapshots.map(({ interval: { at, until }, file }, index): LoadSummary => {
    const own = tallies.filter((tally) => tally.at === at);
    const rows = staged.sourceRows[index] ?? 0;
    const inserted = totalOf(own, "inserted");
    // Keys that the source has twice are in no count of it.
    const atLeast = index === 0 ? schedule.survey.live : 0;
    liveKeys.push(load.withDelete ? Math.max(atLeast, rows - inserted + totalOf(own, "deleted")) : everLive);
    everLive += inserted;
    const unchanged = Math.max(0, rows - totalOf(own, "inserted", "updated", "inplace"));
    return { at, until, ...(file ? { file } : {}), ...countsOf(own, unchanged) };
  });
  const total = (op: PatchStep["op"]): number =>
    measured.steps.reduce((sum, step, index) => sum + (staged.steps[index]?.op === op ? step.firsts : 0), 0);
  const rows: RowCounts = { added: total("add"), altered: total("alter"), removed: total("remove") };
  const counts = countsOf(
    tallies,
    loads.reduce((sum, { unchanged }) => sum + unchanged, 0),
  );
  const changedKeys = counts.inserted + counts.updated + counts.deleted + counts.inplace;
  return {
    source: load.source.label,
    createsTarget: !target.table && !skipped,
    skipped,
    at: loads[0]?.at ?? schedule.clock.iso,
    until: loads.at(-1)?.until ?? null,
    untilNext: schedule.snapshots.at(-1)?.interval.bound === "next",
    backfill: schedule.backfill,
    presentChanges: schedule.backfill ? (staged.present ? measured.present : changedKeys) : null,
    where: scopeOf(load),
    replay: schedule.replay,
    loads,
    undoes: [],
    counts,
    rows,
    newColumns: skipped ? [] : load.newColumns,
    writes: !skipped && rows.added + rows.altered + rows.removed + addedColumns(load).length > 0,
    guards: guardsOf(staged, loads, liveKeys),
  };
}

function ofUndo({ undoes, at, until, rows }: StagedUndo, tallies: readonly Tally[]): Particulars {
  return {
    source: `run ${undoes[0]}`,
    createsTarget: false,
    skipped: false,
    at,
    until,
    untilNext: false,
    backfill: false,
    presentChanges: null,
    where: null,
    replay: false,
    loads: [],
    undoes,
    counts: countsOf(tallies, 0),
    rows,
    newColumns: [],
    writes: true,
    guards: [],
  };
}

/** Keys to be written whose periods are wrong already. Leaving them out lifts it. */
export async function brokenKeys(db: Connection, plan: StagedPlan, leftOut: string | undefined): Promise<Blocker[]> {
  const { target, key, states } = plan;
  if (!states || plan.kind === "undo") return [];
  const order = comparableList(key.columns, staged("c", "k"));
  const broken = `(SELECT DISTINCT ON (${order}) c.*, s.fault FROM ${states} s JOIN ${plan.keys} c USING (key_id)
    WHERE s.fault IS NOT NULL AND ${isKept(leftOut)})`;
  const count = Number((await db.query(`SELECT count(*) FROM ${broken} c`)).rows[0]?.[0]);
  if (count === 0) return [];
  const shown = [
    ...underOwnNames(key.columns, staged("c", "k")),
    `c.fault AS ${ident("what is wrong")}`,
    startOf(target, "t"),
    storedEndOf(target, "t"),
  ];
  const select = `SELECT ${shown.join(", ")} FROM ${rowsOfKeys(target, key, broken)} ORDER BY ${order}, ${startOf(target, "t")}`;
  const found = await evidence(db, target, key.columns, select);
  return [
    {
      code: "broken_history",
      cause: `The periods of ${counted(count, "key")} to be written already overlap, are empty or negative, or are open twice (${found?.examples}).`,
      fix: "Leave those keys out of this run, or mend their rows: `yore check` lists them, and prints SQL that removes exact duplicates.",
      rows: found?.rows,
    },
  ];
}
