import { Refusal } from "../../refusal.ts";
import { allOf, embedded } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { objectionTo } from "../load/scope.ts";
import type { ChangeFilter } from "../patch/change.ts";
import { underOwnNames } from "../patch/evidence.ts";
import type { StagedPlan } from "../patch/patch.ts";
import { changeKey, filterSql, newValue } from "../patch/staged-changes.ts";

/** Keys that were left out, or taken back in. It is kept as the filter, so that it can be made again on a new plan. */
export interface Choice {
  readonly filter: ChangeFilter;
  readonly leave: boolean;
}

/** Applies `--leave-out`. Returns the table of left-out keys, if there is one. */
export async function leaveOutAsStated(db: Connection, plan: StagedPlan): Promise<string | undefined> {
  const condition = plan.kind === "load" && !plan.skipped ? plan.load.options.leaveOut : undefined;
  if (condition === undefined) return undefined;
  const { keyColumns, valueColumns } = plan.changes;
  const objection = await objectionTo(db, condition, [...keyColumns, ...valueColumns]);
  if (objection) {
    throw new Refusal({
      code: "bad_leave_out",
      cause: `--leave-out cannot be used: ${objection.serverMessage}.`,
      fix: 'It is a SQL condition on the key and the new values, such as "email IS NULL".',
    });
  }
  // A delete has no new values, so "email IS NULL" must not catch it; a condition on the key alone does.
  const needsValues = (await objectionTo(db, condition, keyColumns)) !== undefined;
  const row = [...underOwnNames(keyColumns, changeKey), ...underOwnNames(valueColumns, newValue)];
  const holds = `EXISTS (SELECT FROM (SELECT ${row.join(", ")}) "the row" WHERE ${embedded(condition)})`;
  return mark(db, plan, allOf([needsValues && "c.kind <> 'deleted'", holds]), true);
}

export function choose(
  db: Connection,
  plan: StagedPlan,
  leftOut: string | undefined,
  { filter, leave }: Choice,
): Promise<string> {
  if (plan.kind === "undo") {
    throw new Refusal({
      code: "bad_leave_out",
      cause: "An undo reverses a whole run.",
      fix: "Undo it, then load again with those keys left out.",
    });
  }
  return mark(db, plan, filterSql({ ...plan.changes, leftOut }, filter), leave);
}

async function mark(db: Connection, plan: StagedPlan, condition: string, leave: boolean): Promise<string> {
  const table = plan.stage.scratch.sql("left_out");
  const keys = `SELECT c.key_id FROM ${plan.changes.relation} c WHERE ${condition}`;
  await db.script(`CREATE TABLE IF NOT EXISTS ${table} (key_id bigint PRIMARY KEY)`);
  await db.query(
    leave ? `INSERT INTO ${table} ${keys} ON CONFLICT DO NOTHING` : `DELETE FROM ${table} WHERE key_id IN (${keys})`,
  );
  await db.script(`ANALYZE ${table}`);
  return table;
}
