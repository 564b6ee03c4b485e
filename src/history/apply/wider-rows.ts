import { familySql } from "../../warehouse/catalog/family.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, displayName, ident, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { evidence } from "../patch/evidence.ts";
import type { ReviewedPatch } from "../patch/patch.ts";
import { keptRows } from "../patch/staged-changes.ts";
import { matchStepRows } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparableList, named } from "../table/comparing.ts";

/** Rows to be removed that have values in the further columns of a child table. Neither a plan nor undo data sees those. */
export async function widerRows(
  db: Connection,
  { patch, leftOut, stepCounts }: Pick<ReviewedPatch, "patch" | "leftOut" | "stepCounts">,
): Promise<Blocker[]> {
  const { target, key, about } = patch;
  const steps = patch.steps.filter((step, index) => stepCounts[index] !== 0 && step.op === "remove");
  if (!target.table || steps.length === 0 || about.kind === "erase") return [];
  const children = await db.records<TableName & { columns: string[] }>(
    `${familySql("SELECT $1::oid")}
     SELECT nspname AS schema, relname AS name, array_agg(attname ORDER BY attnum) AS columns
     FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
     WHERE attnum > 0 AND NOT attisdropped AND attname NOT IN (SELECT attname FROM pg_attribute WHERE attrelid = $1) GROUP BY 1, 2 ORDER BY 1, 2`,
    [target.table.oid],
  );
  const blockers: Blocker[] = [];
  for (const { columns, ...child } of children) {
    const own = columns.map((name) => `t.${ident(name)}`).join(", ");
    const removed = steps.map(
      (step) =>
        `SELECT t.* FROM ${qualified(child)} t, ${keptRows(step.rows, leftOut)} c WHERE ${matchStepRows(target, key, step)}`,
    );
    const found = await evidence(
      db,
      target,
      key.columns,
      `SELECT ${key.columns.map(named("t")).join(", ")}, ${own} FROM (${removed.join(" UNION ALL ")}) t
       WHERE num_nonnulls(${own}) > 0 ORDER BY ${comparableList(key.columns, named("t"))}`,
    );
    if (!found) continue;
    blockers.push({
      code: "bad_target",
      cause: `This would remove rows of ${displayName(child)}, whose values of ${columns.map(displayIdent).join(", ")} no undo could bring back (${found.examples}).`,
      fix: `Add those columns to ${printedName(target.name)}, with the same types, and name them in exclude_columns${about.whole ? "" : "; or leave those keys out"}.`,
      rows: found.rows,
    });
  }
  return blockers;
}
