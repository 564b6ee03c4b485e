import { Refusal } from "../../refusal.ts";
import { allOf, embedded } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { objectionTo } from "../load/scope.ts";
import type { ChangeFilter } from "../patch/change.ts";
import { underOwnNames } from "../patch/evidence.ts";
import type { Patch } from "../patch/patch.ts";
import { changeKey, filterSql, newValue } from "../patch/staged-changes.ts";

/** Keys that were left out, or taken back in. It is kept as the filter, so that it can be made again on a new plan. */
export interface Choice {
  readonly filter: ChangeFilter;
  readonly leave: boolean;
}

/** Applies `--leave-out`. Returns the table of left-out keys, if there is one. */
export async function leaveOutAsStated(db: Connection, patch: Patch): Promise<string | undefined> {
  const condition = patch.leaveOut;
  if (condition === undefined) return undefined;
  const { keyColumns, valueColumns } = patch.changes;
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
  return mark(db, patch, allOf([needsValues && "c.kind <> 'deleted'", holds]), true);
}

export function choose(
  db: Connection,
  patch: Patch,
  leftOut: string | undefined,
  { filter, leave }: Choice,
): Promise<string> {
  const { whole } = patch.about;
  if (whole) throw new Refusal({ code: "bad_leave_out", cause: whole, fix: "Apply all of it, or none." });
  return mark(db, patch, filterSql({ ...patch.changes, leftOut }, filter), leave);
}

async function mark(db: Connection, patch: Patch, condition: string, leave: boolean): Promise<string> {
  const table = patch.stage.scratch.sql("left_out");
  const keys = `SELECT c.key_id FROM ${patch.changes.relation} c WHERE ${condition}`;
  await patch.stage.run(`CREATE TABLE IF NOT EXISTS ${table} (key_id bigint PRIMARY KEY)`);
  await patch.stage.run(
    leave ? `INSERT INTO ${table} ${keys} ON CONFLICT DO NOTHING` : `DELETE FROM ${table} WHERE key_id IN (${keys})`,
  );
  await db.script(`ANALYZE ${table}`);
  return table;
}
