import { Refusal } from "../../refusal.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { TableName } from "../../warehouse/sql.ts";
import { isValueError, SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import { requireTemp } from "../apply/rights.ts";
import { refuseUnlessWritable, writePlan } from "../apply/write.ts";
import type { ReviewedPatch, Stager } from "../patch/patch.ts";
import { Stage } from "../patch/stage.ts";
import { leaveOutAsStated } from "./leave-out.ts";
import { reviewPatch } from "./review.ts";

/** Locks, plans and writes in one transaction: nothing can move in between, and a transaction pooler can carry it. */
export function writeUnattended(
  access: Access,
  target: string,
  stager: Stager,
  force: boolean,
  lockTimeout: number,
  mayReadInPlace: boolean = true,
): Promise<ReviewedPatch> {
  const scratch = new Scratch();
  let unstaged: ReviewedPatch | undefined;
  return writePlan(access, lockTimeout, {
    async begin(db: Connection): Promise<TableName> {
      await requireTemp(db);
      return resolveTableName(db, target);
    },
    async prepare(db: Connection): Promise<ReviewedPatch> {
      const patch = await stager(new Stage(db, scratch, access.progress), {
        previewed: false,
        mayReadInPlace,
        sourceScratch: scratch,
      });
      const plan = await reviewPatch(db, patch, await leaveOutAsStated(db, patch));
      if (patch.unstaged) unstaged = plan;
      refuseUnlessWritable(plan.summary, force);
      return plan;
    },
    tidy: (db) => scratch.drop(db),
  }).catch((error: unknown) => {
    if (!unstaged || !needsStaging(unstaged, error)) throw error;
    return writeUnattended(access, target, stager, force, lockTimeout, false);
  });
}

/** Only a staged plan can list duplicate keys or bad values, beside any other blocker, or hold a moving source still. */
function needsStaging({ summary }: ReviewedPatch, error: unknown): boolean {
  if (error instanceof SqlError) return isValueError(error);
  return summary.blockers.length > 0 || (error instanceof Refusal && error.has("unexpected_row_count"));
}
