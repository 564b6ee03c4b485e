/** What an undo would lose or distort, since the table has changed after the run. */

import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, displayIdent, displayName, ident, qualified } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import { isWorkedOut } from "../load/resolve-load.ts";
import { evidence } from "../patch/evidence.ts";
import { editedKeys, tableFingerprint } from "../patch/fingerprints.ts";
import { matchKey, matchStepRows, type PatchStep } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { FINGERPRINT_STEP, savedEntries } from "../patch/undo-data.ts";
import { comparableList, named, staged } from "../table/comparing.ts";
import { columnsNamed, type Undoing, undoDataGone } from "./undo-steps.ts";

export async function undoBlockers(undoing: Undoing, keys: string, steps: readonly PatchStep[]): Promise<Blocker[]> {
  return [
    ...(await changedSince(undoing, keys)),
    ...(await filledSince(undoing, keys)),
    ...(await addedSince(undoing, steps)),
  ];
}

function changedBlocker(cause: string): Blocker {
  const fix =
    "Undoing would lose that work, and so would restating the load. Put those rows back as they were, or put their keys right with `yore correct`.";
  return { code: "changed_since_run", cause, fix };
}

async function changedSince({ stage, target, run, key }: Undoing, keys: string): Promise<Blocker[]> {
  const columns = columnsNamed(target, run, run.undo.fingerprinted);
  if (!run.undo.wasEmpty) {
    const edited = await editedKeys(stage.db, target, key, keys, columns);
    const cause = `Since run ${run.run}, someone else has changed ${counted(edited?.count ?? 0, "key")} that it wrote (${edited?.examples}).`;
    return edited ? [{ ...changedBlocker(cause), rows: edited.rows }] : [];
  }
  const [whole] = await stage.db.records<{ same: boolean }>(
    `SELECT entries[1][1]::bigint IS NOT DISTINCT FROM (${tableFingerprint(target, columns)}) AS same
     FROM ${qualified(target.ledger.undo)} WHERE run = ${run.run} AND step = ${FINGERPRINT_STEP}`,
  );
  if (!whole) throw undoDataGone(run.run);
  return whole.same
    ? []
    : [changedBlocker(`Since run ${run.run} filled ${displayName(target.name)}, someone else has changed its rows.`)];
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
      blockers.push(changedBlocker(`Someone else has filled ${displayIdent(name)}, which run ${run.run} added.`));
  }
  return blockers;
}

/** The fingerprints know nothing of a column that came later. Its values would go with the run's rows. */
async function addedSince({ stage, target, run, key }: Undoing, steps: readonly PatchStep[]): Promise<Blocker[]> {
  const known = [...run.undo.fingerprinted, ...(run.undo.stamped ?? [])];
  const later = (target.table?.columns ?? []).filter((column) => !known.includes(column.name) && !isWorkedOut(column));
  const removals = steps.filter(({ op }) => op === "remove");
  if (removals.length === 0) return [];
  const rows = removals.map(
    (step) => `SELECT t.* FROM ${qualified(target.name)} t, ${step.rows} c WHERE ${matchStepRows(target, key, step)}`,
  );
  const blockers: Blocker[] = [];
  for (const { name, type, defaultSql } of later) {
    const value = `t.${ident(name)}`;
    const found = await evidence(
      stage.db,
      target,
      key.columns,
      `SELECT ${[...key.columns.map(named("t")), value].join(", ")} FROM (${rows.join(" UNION ALL ")}) t
       WHERE num_nonnulls(${value}) = 1 AND ${value}::text IS DISTINCT FROM (${defaultSql ?? "NULL"})::${type}::text
       ORDER BY ${comparableList(key.columns, named("t"))}`,
    );
    const cause = `Since run ${run.run}, someone else has added ${displayIdent(name)} and filled it in rows that the run wrote (${found?.examples}).`;
    if (found) blockers.push({ ...changedBlocker(cause), rows: found.rows });
  }
  return blockers;
}

/** A type that holds the values of all others of its category, in which two spellings of one value are equal. */
const WIDEST: Readonly<Record<string, string>> = { N: "numeric", D: "timestamptz" };

/** A value to be restored must come back from its column, as that is now, just as it was saved. */
export async function refuseNarrowed({ stage: { db }, target, run, key }: Undoing): Promise<void> {
  for (const [index, step] of run.undo.steps.entries()) {
    if (step.rows === 0 || step.columns.length === 0) continue;
    const columns = columnsNamed(target, run, step.columns);
    const images = columns.map((_, place) => `v${place + 1}`);
    const entries = savedEntries(target.ledger, run.run, key.columns, index + 1, ["start", ...images]);
    const loses = (column: Column): string => {
      const [saved, widest] = [images[columns.indexOf(column)], WIDEST[column.category] ?? "text"];
      const kept = `${saved}::${column.type}::text COLLATE "C"`;
      return `CASE WHEN ${kept} <> ${saved} THEN (${kept})::${widest} <> ${saved}::${widest} END`;
    };
    const fit = (some: readonly Column[]): Promise<boolean> =>
      accepts(db, `SELECT WHERE NOT EXISTS (SELECT FROM (${entries}) e WHERE ${anyOf(some.map(loses))})`);
    if (await fit(columns)) continue;
    for (const column of columns) {
      if (await fit([column])) continue;
      throw new Refusal({
        code: "changed_since_run",
        cause: `${displayIdent(column.name)} is now ${column.type}, which would round, cut or reject values that run ${run.run} overwrote.`,
        fix: "Give it its former type again, or take the load back with `yore retract`.",
      });
    }
  }
}
