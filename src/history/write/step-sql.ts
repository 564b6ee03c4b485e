import { allOf, ident } from "../../warehouse/sql.ts";
import { isKept } from "../changes/staged-changes.ts";
import { matchStepRows, type PatchStep } from "../plan/row-patch.ts";
import type { StagedPlan } from "../plan/staged-plan.ts";

export interface StepScope {
  /** The target, or a copy of some of its rows. */
  readonly table: string;
  readonly leftOut?: string;
  /** A further condition on the step's rows `c`. */
  readonly only?: string;
}

export function stepSql(
  { target, key }: Pick<StagedPlan, "target" | "key">,
  step: PatchStep,
  { table, leftOut, only }: StepScope,
): string {
  const values = [...step.values];
  if (step.op === "add") {
    return `INSERT INTO ${table} (${values.map(([name]) => ident(name)).join(", ")}) OVERRIDING SYSTEM VALUE
SELECT ${values.map(([, value]) => value).join(", ")}
FROM ${step.rows} c WHERE ${allOf([isKept(leftOut), only])}`;
  }
  const match = allOf([matchStepRows(target, key, leftOut), only]);
  if (step.op === "remove") return `DELETE FROM ${table} t USING ${step.rows} c WHERE ${match}`;
  return `UPDATE ${table} t SET ${values.map(([name, value]) => `${ident(name)} = ${value}`).join(", ")}
FROM ${step.rows} c WHERE ${match}`;
}
