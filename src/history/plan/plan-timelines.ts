import type { Table } from "../../warehouse/catalog/table.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { changeKey } from "../changes/staged-changes.ts";
import { keyIs, named } from "../layout/compare-sql.ts";
import type { History } from "../layout/history.ts";
import { readTimeline } from "../read/timeline.ts";
import type { Timeline } from "../read/timeline-model.ts";
import { copyRows, rehearse } from "./rehearse.ts";
import type { ReviewedPlan } from "./staged-plan.ts";

export async function timelinesOf(
  db: Connection,
  { staged, leftOut }: ReviewedPlan,
  key: readonly Cell[],
): Promise<{ before: Timeline; after: Timeline }> {
  const { target, columns, changes } = staged;
  const { keyColumns, valueColumns } = changes;
  const toBeCreated: Table = {
    ...target.name,
    oid: "0",
    kind: "table",
    columns,
    uniqueKeys: [],
    estimatedRows: null,
    rowSecurity: false,
    referenced: false,
    comment: null,
  };
  const history: History = { ...target, table: target.table ?? toBeCreated, keyColumns, valueColumns };
  const copy = staged.stage.scratch.sql("one_key");
  await copyRows(
    db,
    target,
    columns,
    copy,
    (list, table) => `SELECT ${list} FROM ${table} t WHERE ${keyIs(keyColumns, named("t"), key)}`,
  );
  const before = await readTimeline(db, history, key, { from: copy });
  await rehearse(db, staged, { table: copy, leftOut, only: keyIs(keyColumns, changeKey, key) });
  const after = await readTimeline(db, history, key, { from: copy });
  await db.query(`DROP TABLE ${copy}`);
  return { before, after };
}
