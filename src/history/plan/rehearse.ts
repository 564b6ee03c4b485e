/** Runs a patch on a temporary copy of some rows, to show what it would leave without touching the target. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { stagedType } from "../changes/staged-changes.ts";
import type { Target } from "../layout/history.ts";
import { type StepScope, stepSql } from "../write/step-sql.ts";
import type { StagedPlan } from "./staged-plan.ts";

/** `rows` selects from the target under the alias `t`, given the select list. */
export async function copyRows(
  db: Connection,
  target: Target,
  columns: readonly Column[],
  copy: string,
  rows: (list: string, table: string) => string,
): Promise<void> {
  const definitions = [
    ...columns.map((column) => `${ident(column.name)} ${stagedType(column)}`),
    ...Object.values(target.roles).map((column) => `${ident(column.name)} ${column.baseType}`),
  ];
  await db.query(`CREATE TABLE ${copy} (${definitions.join(", ")})`);
  if (!target.table) return;
  const names = target.table.columns.map(({ name }) => ident(name));
  await db.query(
    `INSERT INTO ${copy} (${names.join(", ")}) ${rows(names.map((name) => `t.${name}`).join(", "), qualified(target.name))}`,
  );
}

export async function rehearse(
  db: Connection,
  plan: Pick<StagedPlan, "target" | "key" | "steps">,
  scope: StepScope,
): Promise<void> {
  // No one reads a hash here, and pgcrypto may not be installed yet.
  const hashes = [plan.target.roles.hash_key?.name, plan.target.roles.hash_data?.name];
  for (const step of plan.steps) {
    const values = new Map([...step.values].filter(([name]) => !hashes.includes(name)));
    await db.query(stepSql(plan, { ...step, values }, scope));
  }
}
