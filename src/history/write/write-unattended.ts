import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { TableName } from "../../warehouse/sql.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import { requireTemp } from "../plan/checks/rights.ts";
import { leaveOutAsStated } from "../plan/leave-out.ts";
import { reviewPlan } from "../plan/review-plan.ts";
import { Stage } from "../plan/stage.ts";
import type { ReviewedPlan, Stager } from "../plan/staged-plan.ts";
import { refuseUnlessWritable, writePlan } from "./write-plan.ts";

/** Locks, plans and writes in one transaction: nothing can move in between, and a transaction pooler can carry it. */
export function writeUnattended(
  access: Access,
  target: string,
  stager: Stager,
  force: boolean,
  lockTimeout: number,
): Promise<ReviewedPlan> {
  const scratch = new Scratch();
  return writePlan(access, lockTimeout, {
    async begin(db: Connection): Promise<TableName> {
      await requireTemp(db);
      return resolveTableName(db, target);
    },
    async prepare(db: Connection): Promise<ReviewedPlan> {
      const staged = await stager(new Stage(db, scratch, access.progress), { reviewed: false, sourceScratch: scratch });
      const plan = await reviewPlan(db, staged, await leaveOutAsStated(db, staged));
      refuseUnlessWritable(plan.summary, force);
      return plan;
    },
    tidy: (db) => scratch.drop(db),
  });
}
