/** What a patch comes to, once some keys are left out of it. */

import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { referencedRows } from "../apply/referenced-rows.ts";
import { missingRights } from "../apply/rights.ts";
import { foreignTarget, publicationNeeds, readTraits } from "../apply/target-traits.ts";
import { widerRows } from "../apply/wider-rows.ts";
import type { Counts } from "../ledger/entries.ts";
import { changedKeys } from "../ledger/entries.ts";
import { planStorage } from "../ledger/storage.ts";
import type { Patch, ReviewedPatch } from "../patch/patch.ts";
import type { Tally } from "../patch/staged-changes.ts";
import { changedColumnsOf, countsOf, isKept, tallyChanges } from "../patch/staged-changes.ts";
import type { PatchStep } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";

interface Counted {
  readonly steps: readonly { readonly rows: number; readonly firsts: number }[];
  readonly leftOut: number;
  readonly present: Partial<Counts> | null;
  readonly remembers: boolean;
}

const NO_CHANGES: Counts = countsOf([], 0);

export async function reviewPatch(db: Connection, patch: Patch, leftOut?: string): Promise<ReviewedPatch> {
  const { target, about, ddl } = patch;
  const allNew = leftOut ? undefined : patch.allNew;
  const tallies: readonly Tally[] =
    allNew === undefined
      ? await tallyChanges(db, { ...patch.changes, leftOut }, about.replay)
      : [{ at: null, kind: "inserted", kept: true, count: allNew, datedByLoad: 0, columns: [] }];
  const counted: Counted =
    allNew === undefined
      ? await countRows(db, patch, leftOut)
      : { steps: [{ rows: allNew, firsts: allNew }], leftOut: 0, present: null, remembers: false };

  const total = (op: PatchStep["op"]): number =>
    counted.steps.reduce((sum, step, index) => sum + (patch.steps[index]?.op === op ? step.firsts : 0), 0);
  const rows = about.rows ?? { added: total("add"), altered: total("alter"), removed: total("remove") };
  const present = patch.present ? { ...NO_CHANGES, ...counted.present } : undefined;
  const stepCounts = counted.steps.map((step) => step.rows);
  const { remembers } = counted;
  const judged = await patch.judge?.(db, { leftOut, tallies, present });
  const { ledger } = target;
  // Events that change no row are pending too: skipped, they would be missing when a late one comes.
  const writes =
    about.writes ??
    (rows.added + rows.altered + rows.removed > 0 ||
      Boolean(ddl.altersTable || about.createsTarget) ||
      (remembers && about.details?.dated !== undefined));
  const startsPrivate = about.details?.startsPrivate ?? false;
  const storage = await planStorage(db, target, { key: patch.key.columns, remembers, startsPrivate, printed: false });
  const traits = await readTraits(db, target);
  const has = (op: PatchStep["op"]): boolean => patch.steps.some((step, index) => step.op === op && stepCounts[index]);
  const touches = { alters: has("alter"), removes: has("remove"), others: writes ? storage.nameless : [] };
  const published = await publicationNeeds(db, target, traits, touches);
  const summary: PlanSummary = {
    target: displayName(target.name),
    layout: target.layout.name,
    timeZone: target.timeZone,
    createsTarget: false,
    skipped: false,
    until: null,
    untilNext: false,
    backfill: false,
    presentChanges: present ? changedKeys(present) : null,
    ownTimes: false,
    datedByLoad: patch.changes.datedByLoad
      ? tallies.reduce((sum, tally) => sum + (tally.kept ? tally.datedByLoad : 0), 0)
      : null,
    whole: null,
    details: {},
    where: null,
    replay: false,
    loads: [],
    undoes: [],
    counts: countsOf(tallies, 0),
    leftOut: counted.leftOut,
    rows,
    changedColumns: changedColumnsOf(tallies, patch.changes),
    newColumns: [],
    writes,
    guards: [],
    ...about,
    ...judged,
    notices: [...(judged?.notices ?? about.notices ?? []), ...storage.notices],
    blockers: [
      ...foreignTarget(target, traits),
      ...published.blockers,
      ...(about.blockers ?? []),
      ...(judged?.blockers ?? []),
      ...(await referencedRows(db, { patch, leftOut, stepCounts })),
      ...(await widerRows(db, { patch, leftOut, stepCounts })),
    ],
    missingRights: await missingRights(db, target, {
      removesRows: rows.removed > 0,
      altersTable: ddl.altersTable ?? false,
      installsPgcrypto: ddl.installsPgcrypto ?? false,
      remembers: remembers || (ledger.memoryExists && (about.kind === "undo" || ledger.firstRun > ledger.lastRun)),
    }),
  };
  return {
    patch,
    leftOut,
    summary,
    stepCounts,
    remembers,
    hasTriggers: traits.hasTriggers,
    storage: { ...storage, target: [...storage.target, ...published.statements] },
  };
}

function countRows(db: Connection, { steps, present, memory }: Patch, leftOut: string | undefined): Promise<Counted> {
  const kept = `WHERE ${isKept(leftOut)}`;
  const counts = steps.map(
    ({ rows, firstTouch = "true" }) =>
      `(SELECT json_build_object('rows', count(*), 'firsts', count(*) FILTER (WHERE ${firstTouch})) FROM ${rows} c ${kept})`,
  );
  const kinds = `(SELECT json_object_agg(kind, count) FROM (SELECT kind, count(*) FROM ${present} c ${kept} GROUP BY kind) k)`;
  return db.one<Counted>(
    `SELECT ARRAY[${counts.join(", ")}]::json[] AS steps, ${leftOut ? `(SELECT count(*) FROM ${leftOut})` : "0"} AS "leftOut",
       ${present ? kinds : "NULL"} AS present, ${memory ? `EXISTS (SELECT FROM ${memory} c ${kept})` : "false"} AS remembers`,
  );
}
