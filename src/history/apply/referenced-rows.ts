import { foreignKeysTo } from "../../warehouse/catalog/foreign-keys.ts";
import { allOf, displayName, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { evidence } from "../patch/evidence.ts";
import type { ReviewedPatch } from "../patch/patch.ts";
import { readFirst } from "../patch/stage.ts";
import { keptRows } from "../patch/staged-changes.ts";
import { matchStepRows, type PatchStep } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparableList, named } from "../table/comparing.ts";
import { startOf } from "../table/periods.ts";

/**
 * Rows to be removed that a foreign key refers to. The database's own check is not enough: ON DELETE CASCADE would
 * take the facts along. With `lock`, no new reference can slip in before the rows go.
 */
export async function referencedRows(
  db: Connection,
  { patch, leftOut, stepCounts }: Pick<ReviewedPatch, "patch" | "leftOut" | "stepCounts">,
  lock: boolean = false,
): Promise<Blocker[]> {
  const { target, key } = patch;
  const start = target.roles.valid_from.name;
  const movesStart = (step: PatchStep): boolean => step.op === "alter" && step.values.has(start);
  const steps = patch.steps.filter(
    (step, index) => stepCounts[index] !== 0 && (step.op === "remove" || movesStart(step)),
  );
  if (!target.table || steps.length === 0) return [];
  const foreignKeys = await foreignKeysTo(db, target.table.oid);
  if (foreignKeys.length === 0) return [];
  const rowsOf = (step: PatchStep): string =>
    `SELECT t.* FROM ${qualified(target.name)} t, ${keptRows(step.rows, leftOut)} c
     WHERE ${allOf([matchStepRows(target, key, step), movesStart(step) && `c.start <> ${step.values.get(start)}`])}`;
  if (lock) for (const step of steps) await db.query(`SELECT count(*) FROM (${rowsOf(step)} FOR UPDATE OF t) locked`);
  const blockers: Blocker[] = [];
  for (const foreign of foreignKeys) {
    const byStart = foreign.pairs.some(([, to]) => to === start);
    const removed = steps.filter((step) => step.op === "remove" || byStart).map(rowsOf);
    if (removed.length === 0) continue;
    const refers = allOf(foreign.pairs.map(([from, to]) => `f.${ident(from)} = t.${ident(to)}`));
    const shown = [...key.columns.map(named("t")), startOf(target, "t")];
    const found = await evidence(
      db,
      target,
      key.columns,
      `SELECT ${shown.join(", ")} FROM ${readFirst(removed.join(" UNION ALL "))} t
       ${foreign.readable ? `WHERE EXISTS (SELECT FROM ${qualified(foreign)} f WHERE ${refers})` : ""}
       ORDER BY ${comparableList(key.columns, named("t"))}, ${startOf(target, "t")}`,
    );
    if (!found) continue;
    const verb = foreign.readable ? "refers" : "may refer (this role cannot read all of it)";
    blockers.push({
      code: "referenced_row",
      cause: `This would remove${byStart ? " or move" : ""} rows that ${displayName(foreign)} ${verb} to through ${foreign.constraint} (${found.examples}).`,
      fix: `Point those references elsewhere first${patch.about.whole ? "" : ", or leave those keys out"}.`,
      rows: found.rows,
    });
  }
  return blockers;
}
