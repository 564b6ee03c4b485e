/** Writes out what a reviewed patch would do, as rows of plain values. */

import { Refusal } from "../../refusal.ts";
import { redactPasswords } from "../../text/redact.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { refuseIfStale } from "../apply/staleness.ts";
import { refuseUnlessWritable } from "../apply/write.ts";
import { ledgerGrants } from "../ledger/find-ledger.ts";
import { besideFingerprints } from "../patch/fingerprints.ts";
import type { Patch, PatchDdl, ReviewedPatch } from "../patch/patch.ts";
import { Stage } from "../patch/stage.ts";
import { isKept, keptRows } from "../patch/staged-changes.ts";
import { copyRows, matchStepRows, type PatchStep, rowsOfKeys, stepSql } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { flagRoles } from "../table/layouts.ts";
import { plainColumns } from "../table/target.ts";
import { rebuildDdl, sampleTable, savedColumns, writableColumns } from "./columns.ts";
import { identityOf, type PartColumns, type PlanHeader, partColumns, savableKinds } from "./header.ts";
import { type Write, writePlanFile } from "./plan-file.ts";

type Part = (write: Write) => Promise<unknown>;

function unsavable(cause: string, fix: string): Refusal {
  return new Refusal({ code: "unsavable_plan", cause, fix });
}

/** Why no plan of this kind can be saved, if so. */
export function whyUnsavable({ kind, details }: PlanSummary): string | undefined {
  if (details.planId) return "This is a saved plan already.";
  return savableKinds.includes(kind) ? undefined : "Only loads, corrections and retractions can be saved.";
}

async function refuseUnlessSavable(db: Connection, reviewed: ReviewedPatch, role: string): Promise<void> {
  const { patch, summary } = reviewed;
  const { ledger } = patch.target;
  const why = whyUnsavable(summary);
  if (why) throw unsavable(why, "Apply it from here.");
  refuseUnlessWritable({ ...summary, missingRights: [] }, true);
  if (ledger.runsExist && !ledger.readable) {
    throw new Refusal({
      code: "ledger_unreadable",
      cause: `A saved plan names the run that it follows, and this role cannot read ${displayName(ledger.runs)}.`,
      fix: `Ask its owner for: ${ledgerGrants(ledger, role)}`,
    });
  }
  if (patch.ddl.installsPgcrypto) {
    throw unsavable(
      "A saved plan holds its hashes, which need the pgcrypto extension.",
      "Have the database's owner run: CREATE EXTENSION pgcrypto;",
    );
  }
  await refuseIfStale(db, reviewed);
}

/** Applying makes the plan's DDL anew, so that must come out the same. Gives the distribution with which it does. */
async function matchDdl(
  db: Connection,
  { patch, summary }: ReviewedPatch,
  added: readonly Column[],
): Promise<string | undefined> {
  const { target, key } = patch;
  const textOf = ({ before = [], after = [], last = [] }: PatchDdl): string =>
    [...before, ...[...after, ...last].map(({ sql }) => sql)]
      .map((sql) => sql.replace(/, colocate_with => .*/s, ""))
      .join(";");
  for (const distributedBy of [undefined, ...(target.cluster ? namesOf(key.columns) : [])]) {
    if (textOf(await rebuildDdl(db, target, key.columns, added, distributedBy)) === textOf(patch.ddl))
      return distributedBy;
  }
  throw unsavable(
    `This plan changes ${summary.target} in more than its rows and new columns, which is all that a file holds.`,
    "Apply it from here.",
  );
}

/** `values` gives the columns that `from` lacks under their own names in `c`. */
function selectOf(columns: PartColumns, from: string, values: Readonly<Record<string, string>> = {}): string {
  const list = Object.entries(columns).map(([name, type]) => `(${values[name] ?? `c.${name}`})::${type} AS ${name}`);
  return `SELECT ${list.join(", ")} FROM ${from}`;
}

function copied(db: Connection, select: string | false | undefined): Part {
  return async (write) => select && db.copyOut(`COPY (${select}) TO STDOUT`, write);
}

/** An alter may read the row as earlier steps left it, so the steps run on a copy of the keys' rows as they are saved. */
async function stepParts(
  { db, scratch }: Stage,
  { patch, leftOut }: ReviewedPatch,
  steps: readonly PatchStep[],
  added: readonly Column[],
): Promise<Part[]> {
  const { target, key, keys } = patch;
  const [copy, fixed] = [scratch.sql("copy"), scratch.sql("fixed")];
  const lastAlter = steps.findLastIndex(({ op }) => op === "alter");
  if (lastAlter >= 0) {
    await copyRows(
      db,
      target,
      patch.columns,
      copy,
      (list) => `SELECT ${list} FROM ${rowsOfKeys(target, key, keptRows(keys, leftOut))}`,
    );
    // Neither side has an index, so one wrong estimate would take hours.
    await db.script(`ANALYZE ${copy}; SET LOCAL enable_nestloop = off`);
  }
  const all = writableColumns(target, added);
  return steps.map((step, index) => async (write) => {
    const written = [...step.values.keys()].flatMap((name) => all.find((column) => column.name === name) ?? []);
    const select = selectOf(
      partColumns(target, key.columns, []).step(written),
      step.op === "alter"
        ? `${keptRows(step.rows, leftOut)} c, ${copy} t WHERE ${matchStepRows(target, key, step)}`
        : `${keptRows(step.rows, leftOut)} c`,
      Object.fromEntries([...step.values.values()].map((value, place) => [`v${place + 1}`, value])),
    );
    if (step.settings) {
      // Its values are worked out under settings in which they must not be written as text.
      for (const sql of [...step.settings.enter, `CREATE TABLE ${fixed} AS ${select}`, ...step.settings.leave])
        await db.query(sql);
      await copied(db, `TABLE ${fixed}`)(write);
      await db.query(`DROP TABLE ${fixed}`);
    } else await copied(db, select)(write);
    if (index < lastAlter) await db.query(stepSql(patch, step, { table: copy, leftOut }));
  });
}

/** Stating a flag's values changes the type of a column that is still to be created. */
function flagsToState({ target, entry }: Patch): PlanHeader["flags"] {
  const stated = flagRoles.filter(
    (role) =>
      target.table ||
      target.roles[role]?.type !== target.layout.columns[role]?.create ||
      String(entry.shape.flags[role]) !== String(target.layout.columns[role]?.flag ?? ["true", "false"]),
  );
  return Object.fromEntries(stated.map((role) => [role, entry.shape.flags[role]]));
}

/** Inside one snapshot, with the history's settings in force. It writes only temporary tables, and gives the digest. */
export async function savePatch(db: Connection, reviewed: ReviewedPatch, write: Write): Promise<string> {
  const { patch, leftOut, stepCounts, remembers } = reviewed;
  const { target, entry } = patch;
  // A load that is skipped creates none of its columns.
  const { key, changes } = reviewed.summary.skipped
    ? { key: { columns: [], nullable: [] }, changes: { ...patch.changes, valueColumns: [] } }
    : patch;
  const { blockers: _, missingRights: __, ...summary } = reviewed.summary;
  const stage = new Stage(db, new Scratch(), () => {});
  const added = patch.columns.slice(plainColumns(target).length);
  const { role, ...database } = await identityOf(db);
  await refuseUnlessSavable(db, reviewed, role);
  const steps = patch.steps.filter((_step, index) => stepCounts[index]);
  const { where, details } = summary;
  const header: PlanHeader = {
    plannedBy: role,
    savedAt: new Date().toISOString(),
    database,
    target: target.name,
    ledgerSchema: target.ledger.runs.schema,
    flags: flagsToState(patch),
    seen: {
      lastRun: target.ledger.lastRun,
      hasRows: patch.states !== undefined,
      columns: target.table ? await savedColumns(db, target.name) : [],
    },
    added: await savedColumns(db, await sampleTable(stage, "added", added)),
    distributedBy: await matchDdl(db, reviewed, added),
    key: { columns: namesOf(key.columns), nullable: key.nullable },
    values: namesOf(changes.valueColumns),
    compared: namesOf(changes.valueColumns.filter((column) => changes.isCompared(column))),
    steps: steps.map(({ op, title, values }) => ({ op, title, columns: [...values.keys()] })),
    entry: { ...entry, definition: redactPasswords(entry.definition ?? "") },
    summary: {
      ...summary,
      where: where && redactPasswords(where),
      details: { ...details, note: details.note && redactPasswords(details.note) },
    },
  };
  const columns = partColumns(target, key.columns, changes.valueColumns);
  const kept = keptRows(patch.keys, leftOut);
  // Also the keys with no rows yet: staleness, the check after triggers and undo all go by these.
  const keys = patch.states
    ? selectOf(columns.keys, besideFingerprints(target, key, kept, target.table?.columns ?? []), {
        fingerprint: "f.fingerprint",
      })
    : selectOf(columns.keys, `${kept} c`, { fingerprint: "NULL" });
  const digest = await writePlanFile(write, header, [
    copied(db, leftOut && selectOf(columns.leftOut, `${leftOut} c`)),
    copied(db, !summary.skipped && keys),
    copied(
      db,
      !summary.skipped &&
        selectOf(columns.changes, `${changes.relation} c`, { by_load: changes.datedByLoad ?? "false" }),
    ),
    copied(db, remembers && selectOf(columns.memory, `${patch.memory} c WHERE ${isKept(leftOut)}`)),
    ...(await stepParts(stage, reviewed, steps, added)),
  ]);
  await stage.scratch.drop(db);
  return digest;
}
