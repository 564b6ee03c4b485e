/** From a saved plan to a patch. The file gives names and values; every statement is made here. */

import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { formatTime } from "../../text/time.ts";
import { displayIdent, displayName, ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { refuseIfStale } from "../apply/staleness.ts";
import { listRuns } from "../ledger/entries.ts";
import { locateTarget } from "../ledger/open-target.ts";
import { boundariesSql, tenureOf } from "../ledger/sightings.ts";
import { ONE_AT_A_TIME } from "../load/cluster.ts";
import { hiddenTargetRows } from "../load/definition-blockers.ts";
import { lookInside } from "../load/open-load.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import { putBack } from "../patch/put-back.ts";
import type { Stage } from "../patch/stage.ts";
import { keyNames } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { layoutNames } from "../table/layouts.ts";
import { periodOfIso } from "../table/periods.ts";
import { historySettings } from "../table/settings.ts";
import { plainColumns, type Target } from "../table/target.ts";
import { rebuildDdl, restoreColumns, savedColumns, writableColumns } from "./columns.ts";
import { identityOf, type PartColumns, type PlanHeader, partColumns, savableKinds } from "./header.ts";
import { editedPlan, openPlanFile, type PlanFile, readParts } from "./plan-file.ts";

export type SavedPlan = PlanFile<PlanHeader>;

/** Short enough for two people to compare, and too long for another file to be made to match. */
export function planIdOf(digest: string): string {
  return digest.slice(0, 24);
}

export async function readSavedPlan(path: string, signal: AbortSignal): Promise<SavedPlan> {
  const file = (await openPlanFile(path, signal)) as SavedPlan;
  const { summary, entry, steps }: Partial<PlanHeader> = file.header ?? {};
  const isSound =
    summary &&
    savableKinds.includes(summary.kind) &&
    layoutNames.some((name) => name === entry?.shape?.layout) &&
    steps?.every(({ op }) => ["add", "alter", "remove"].includes(op));
  if (!isSound) throw editedPlan(path);
  return file;
}

export function historyOfSaved({ header }: SavedPlan): HistoryOptions {
  const { target, ledgerSchema, flags, key, entry } = header;
  return {
    ...entry.shape,
    target: displayName(target),
    ledgerSchema: ident(ledgerSchema),
    flags,
    keyColumns: key.columns,
  };
}

async function refuseElsewhere(db: Connection, { path, header: { database } }: SavedPlan): Promise<void> {
  const here = await identityOf(db);
  const sameServer = database.system === null || here.system === null || database.system === here.system;
  if (sameServer && database.oid === here.oid) return;
  const which = database.name === here.name ? "another database of the same name" : "another database";
  throw new Refusal({
    code: "other_database",
    cause: `${path} was planned for ${which}: ${database.name}${sameServer ? "" : ", on another server"}. Nothing was written.`,
    fix: "Connect to that one, or plan again here.",
  });
}

function overtaken(what: string): Refusal {
  return new Refusal({
    code: "stale_plan",
    cause: `Since this plan was made, ${what}. Nothing was written.`,
    fix: "Plan again.",
  });
}

/** All that can be told without the plan's rows. */
async function refuseOvertaken(
  db: Connection,
  { path, digest, header: { seen } }: SavedPlan,
  target: Target,
): Promise<void> {
  const { name, table, ledger } = target;
  if (ledger.runsExist && !ledger.readable) {
    const fix = "Have the owner run what `yore ddl DEF --grant ROLE` prints.";
    throw new Refusal({ code: "ledger_unreadable", cause: `This role cannot read ${displayName(ledger.runs)}.`, fix });
  }
  if (ledger.lastRun !== seen.lastRun) {
    const [own] = await listRuns(db, ledger, {
      where: `r.shape #>> '{details,planId}' = ${literal(planIdOf(digest))}`,
    });
    if (own) {
      const cause = `${path} is applied already, as run ${own.run} of ${displayName(name)}, by ${own.recordedBy}.`;
      throw new Refusal({
        code: "plan_applied",
        cause,
        fix: own.status === "undone" ? "That run was undone. Plan again." : "",
      });
    }
    const [last] = await listRuns(db, ledger, { limit: 1 });
    throw overtaken(
      `${last ? `run ${last.run}, by ${last.recordedBy}, has landed on` : "the ledger has changed for"} ${displayName(name)}`,
    );
  }
  if (table?.rowSecurity) throw new Refusal(hiddenTargetRows(target));
  const [was, is] = [seen.columns, table ? await savedColumns(db, name) : []];
  if (JSON.stringify(was) === JSON.stringify(is)) return;
  const others = (a: typeof was, b: typeof was): string[] =>
    a
      .filter((column) => !b.some((other) => JSON.stringify(other) === JSON.stringify(column)))
      .map((column) => displayIdent(column.name));
  const altered = [...new Set([...others(was, is), ...others(is, was)])].join(", ");
  throw overtaken(
    `${displayName(name)} was ${was.length === 0 ? "created" : is.length === 0 ? "dropped" : `altered (${altered || "its columns' order"})`}`,
  );
}

/** What may have become of the table as a whole, with no entry in the ledger and no trace in the plan's own keys. */
async function refuseUnrecorded(db: Connection, target: Target, summary: PlanHeader["summary"]): Promise<void> {
  const name = displayName(target.name);
  if (await putBack(db, target)) throw overtaken(`${name} was put back from an older copy`);
  if (summary.kind !== "load" || summary.backfill) return;
  const { ledger, layout } = target;
  if (layout.name === "standard" && ledger.lastLoad && !(await tenureOf(db, ledger)).adoptedUntil) return;
  // Such a load has seen the plan's keys too, and found them as they were.
  const time = periodOfIso(target, literal(summary.loads.at(-1)?.at ?? summary.at));
  const later = `SELECT FROM (${boundariesSql(target, [], time)}) b WHERE at > ${time} LIMIT 1`;
  if ((await db.query(later)).rowCount > 0) throw overtaken(`another tool has loaded ${name}`);
}

/** A table for each part. One that is `unwanted` stays empty. */
async function stageParts(
  stage: Stage,
  file: SavedPlan,
  parts: readonly PartColumns[],
  unwanted: readonly PartColumns[],
): Promise<string[]> {
  const { db, scratch } = stage;
  const tables = parts.map((columns, index) => ({ columns, name: scratch.name(`part_${index + 1}`) }));
  for (const { name, columns } of tables) {
    await stage.run(
      `CREATE TABLE ${qualified(name)} (${Object.entries(columns)
        .map((column) => column.join(" "))
        .join(", ")})`,
    );
  }
  await readParts(file, db.signal, async (part, lines) => {
    const table = tables[part - 1];
    if (table && !unwanted.includes(table.columns)) await db.copyIn(table.name, Object.keys(table.columns), lines);
  });
  const joinedBy = (columns: PartColumns): string[] =>
    Object.keys(columns).filter((name) => /^(key_id|k\d+|start)$/.test(name));
  const analyses = tables.map(({ name, columns }) => `ANALYZE ${qualified(name)} (${joinedBy(columns).join(", ")})`);
  await db.script(["SET LOCAL default_statistics_target = 10", ...analyses].join("; "));
  return tables.map(({ name }) => qualified(name));
}

function summaryOf({ digest, header }: SavedPlan, note: string | undefined): Omit<PlanSummary, "missingRights"> {
  const { summary, plannedBy, savedAt } = header;
  const { inserted, updated, deleted, inplace, unchanged } = summary.counts;
  const planId = planIdOf(digest);
  return {
    ...summary,
    target: displayName(header.target),
    counts: { inserted, updated, deleted, inplace, unchanged },
    undoes: [],
    blockers: [],
    whole: "A saved plan is applied just as it was reviewed.",
    details: {
      ...summary.details,
      planId,
      plannedBy,
      note: [summary.details.note, note].filter(Boolean).join("; ") || undefined,
    },
    notices: [
      `Plan ${planId}, saved by ${plannedBy} at ${formatTime(savedAt, summary.timeZone)} ${summary.timeZone}.`,
      ...summary.notices,
    ],
  };
}

/** `note` is added to the plan's own. The patch's `leftOut` is a table of the keys that were left out, if any were. */
export async function stageSaved(
  stage: Stage,
  file: SavedPlan,
  { previewed }: StagingOptions,
  note?: string,
): Promise<Patch & { readonly leftOut?: string }> {
  const { db } = stage;
  const { header } = file;
  await refuseElsewhere(db, file);
  const found = await locateTarget(db, historyOfSaved(file));
  await refuseOvertaken(db, file, found);
  await db.script(ONE_AT_A_TIME);
  const { target } = await lookInside(db, found);
  await db.script(historySettings(target.timeZone, target.workMem));
  const added = await restoreColumns(stage, header.added);
  const columns = [...plainColumns(target), ...added];
  function pick<T extends { readonly name: string }>(all: readonly T[], names: readonly string[]): T[] {
    const picked = names.flatMap((name) => all.find((column) => column.name === name) ?? []);
    if (picked.length < names.length) throw editedPlan(file.path);
    return picked;
  }
  const [keyColumns, valueColumns] = [pick(columns, header.key.columns), pick(columns, header.values)];
  const parts = partColumns(target, keyColumns, valueColumns);
  const stepParts = header.steps.map((step) => parts.step(pick(writableColumns(target, added), step.columns)));
  stage.progress(`Reading ${file.path}`);
  const all = [parts.leftOut, parts.keys, parts.changes, parts.memory, ...stepParts];
  const [leftOut, keys, changes = "", memory, ...stepRows] = await stageParts(
    stage,
    file,
    all,
    previewed ? [] : [parts.changes],
  );
  const summary = summaryOf(file, note);
  // Jobs that fetch the rows changed since they last looked would miss a stamp from the time of planning.
  const stamp = target.roles.changed_at;
  const patch: Patch = {
    stage,
    target,
    columns,
    key: { columns: keyColumns, nullable: header.key.nullable },
    keys: `(SELECT ${["key_id", ...keyNames(keyColumns)].join(", ")} FROM ${keys})`,
    states: header.seen.hasRows ? keys : undefined,
    memory,
    changes: {
      relation: changes,
      keyColumns,
      valueColumns,
      isCompared: ({ name }) => header.compared.includes(name),
      datedByLoad: summary.datedByLoad === null ? undefined : "c.by_load",
    },
    steps: header.steps.map(({ op, title, columns: written }, index) => ({
      op,
      title,
      rows: stepRows[index] ?? "",
      values: new Map(
        written.map((name, place) => [
          name,
          name === stamp?.name ? `date_trunc('second', now())::${stamp.baseType}` : `c.v${place + 1}`,
        ]),
      ),
    })),
    ddl: await rebuildDdl(db, target, keyColumns, added, header.distributedBy),
    entry: { ...header.entry, undoable: true },
    about: summary,
  };
  stage.progress("Checking that nothing has moved");
  await refuseIfStale(db, {
    patch,
    leftOut: undefined,
    stepCounts: [],
    remembers: false,
    summary: { ...summary, missingRights: [] },
  }).catch((error: unknown) => {
    // A file cannot be planned again by running the same command.
    throw error instanceof Refusal && error.has("stale_plan")
      ? new Refusal(error.problems.map((problem) => ({ ...problem, retryable: false })))
      : error;
  });
  if (header.seen.hasRows && !summary.skipped) await refuseUnrecorded(db, target, summary);
  return { ...patch, leftOut: summary.leftOut > 0 ? leftOut : undefined };
}
