import { counted } from "../../../text/count.ts";
import { ident } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import { isKept } from "../../changes/staged-changes.ts";
import { comparableList, staged } from "../../layout/compare-sql.ts";
import { startOf, storedEndOf } from "../../layout/period-sql.ts";
import { rowsOfKeys } from "../key-states.ts";
import type { Blocker } from "../plan.ts";
import type { StagedPlan } from "../staged-plan.ts";
import { evidence, underOwnNames } from "./evidence.ts";

/** Keys to be written whose periods are wrong already. Leaving them out lifts it. */
export async function brokenKeys(db: Connection, plan: StagedPlan, leftOut: string | undefined): Promise<Blocker[]> {
  const { target, key, states } = plan;
  if (!states || plan.kind === "undo") return [];
  const order = comparableList(key.columns, staged("c", "k"));
  const broken = `(SELECT DISTINCT ON (${order}) c.*, s.fault FROM ${states} s JOIN ${plan.keys} c USING (key_id)
    WHERE s.fault IS NOT NULL AND ${isKept(leftOut)})`;
  const count = Number((await db.query(`SELECT count(*) FROM ${broken} c`)).rows[0]?.[0]);
  if (count === 0) return [];
  const shown = [
    ...underOwnNames(key.columns, staged("c", "k")),
    `c.fault AS ${ident("what is wrong")}`,
    startOf(target, "t"),
    storedEndOf(target, "t"),
  ];
  const select = `SELECT ${shown.join(", ")} FROM ${rowsOfKeys(target, key, broken)} ORDER BY ${order}, ${startOf(target, "t")}`;
  const found = await evidence(db, target, key.columns, select);
  return [
    {
      code: "broken_history",
      cause: `The periods of ${counted(count, "key")} to be written already overlap, are empty or negative, or are open twice (${found?.examples}).`,
      fix: "Leave those keys out of this run, or mend their rows: `yore check` lists them, and prints SQL that removes exact duplicates.",
      rows: found?.rows,
    },
  ];
}
