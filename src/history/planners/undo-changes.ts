/** An undo's preview: for each key, the first time at which it will read differently. */

import type { Column } from "../../warehouse/catalog/table.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import { fillsItself } from "../load/resolve-load.ts";
import type { ChangeParts } from "../patch/staged-changes.ts";
import { changeList, nullOf, type StagedChanges } from "../patch/staged-changes.ts";
import { copyRows, type PatchStep, rehearse, rowsOfKeys } from "../patch/steps.ts";
import { anyDiffers, named, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { endOf, endsAfter, periodOfIso, startOf } from "../table/periods.ts";
import { plainColumns } from "../table/target.ts";
import type { Undoing } from "./undo-steps.ts";

export async function stageUndoChanges(
  undoing: Undoing,
  keys: string,
  steps: readonly PatchStep[],
  previewed: boolean,
): Promise<StagedChanges> {
  const { stage, target, run, key } = undoing;
  const isData = ({ name }: Column): boolean => run.shape.dataColumns.includes(name);
  const isCompared = (column: Column): boolean => isData(column) || run.shape.inplaceColumns.includes(column.name);
  const valueColumns = plainColumns(target).filter(
    (column) => !run.keyColumns.includes(column.name) && (isCompared(column) || !fillsItself(column)),
  );
  const columns = { keyColumns: key.columns, valueColumns };
  const since = periodOfIso(target, literal(run.since));
  const versions = (table: string): string =>
    `SELECT row_number() OVER (ORDER BY c.key_id, ${startOf(target, "t")}) AS id, c.key_id,
  ${[`greatest(${startOf(target, "t")}, ${since}) AS start`, `${endOf(target, "t")} AS stop`, ...stageAs(valueColumns, named("t"), "v")].join(", ")}
FROM ${rowsOfKeys(target, key, keys, table)} WHERE ${isLive(target, "t")} AND ${endsAfter(target, "t", since)}`;
  const staging = async (
    parts: Pick<ChangeParts, "at" | "kind" | "new">,
    from: string,
    order: string,
  ): Promise<StagedChanges> => {
    const list = changeList(columns, { ...parts, key: staged("k", "k"), old: staged("b", "v"), shown: previewed });
    const select = `SELECT DISTINCT ON (k.key_id) k.key_id AS id, k.key_id, ${list}\nFROM ${from} ORDER BY k.key_id, ${order}`;
    return { ...columns, isCompared, relation: (await stage.table("changes", select)).name };
  };
  if (run.undo.wasEmpty) {
    const from = `${keys} k JOIN (${versions(qualified(target.name))}) b USING (key_id)`;
    return staging({ at: "b.start", kind: "'deleted'", new: nullOf }, from, "b.start");
  }

  const copy = stage.scratch.sql("copy");
  await copyRows(
    stage.db,
    target,
    plainColumns(target),
    copy,
    (list) => `SELECT ${list} FROM ${rowsOfKeys(target, key, keys)}`,
  );
  await stage.db.script(`ANALYZE ${copy} (${run.keyColumns.map(ident).join(", ")})`);
  await rehearse(stage.db, { target, key, steps }, { table: copy });
  const { name: before } = await stage.table("before", versions(qualified(target.name)), ["id", "key_id"]);
  const { name: after } = await stage.table("after", versions(copy), ["id", "key_id"]);

  const differ = (only: (column: Column) => boolean): string =>
    anyDiffers(valueColumns, staged("b", "v"), staged("a", "v"), only);
  // At each bound, the latest version of either side that has started.
  const bounds = `SELECT key_id, at, max(max(before_id)) OVER time AS before_id, max(max(after_id)) OVER time AS after_id FROM (
    SELECT key_id, start AS at, id AS before_id, NULL::bigint AS after_id FROM ${before}
    UNION ALL SELECT key_id, start, NULL, id FROM ${after}
    UNION ALL SELECT key_id, stop, NULL, NULL FROM ${before}
    UNION ALL SELECT key_id, stop, NULL, NULL FROM ${after}
  ) p GROUP BY key_id, at WINDOW time AS (PARTITION BY key_id ORDER BY at)`;
  const kind = `CASE WHEN b.id IS NULL THEN 'inserted' WHEN a.id IS NULL THEN 'deleted' WHEN ${differ(isData)} THEN 'updated' ELSE 'inplace' END`;
  const from = `(${bounds}) p JOIN ${keys} k USING (key_id)
LEFT JOIN ${before} b ON b.id = p.before_id AND p.at < b.stop
LEFT JOIN ${after} a ON a.id = p.after_id AND p.at < a.stop
WHERE num_nulls(a.id, b.id) = 1 OR ${differ(isCompared)}`;
  return stage.withoutNestedLoops(() => staging({ at: "p.at", kind, new: staged("a", "v") }, from, "p.at"));
}
