/** An undo's preview: for each key, the first time at which it will read differently. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import { fillsItself } from "../load/resolve-load.ts";
import { nullOf } from "../load/source-side.ts";
import { rowsOfKeys } from "../patch/key-states.ts";
import { createRowTypeSql, packRow, type StagedChanges } from "../patch/staged-changes.ts";
import { copyRows, keyNames, type PatchStep, rehearse } from "../patch/steps.ts";
import { anyDiffers, named, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { endOf, endsAfter, forever, startOf } from "../table/periods.ts";
import { plainColumns } from "../table/target.ts";
import type { Undoing } from "./undo-steps.ts";

export async function stageUndoChanges(
  undoing: Undoing,
  keys: string,
  steps: readonly PatchStep[],
): Promise<StagedChanges> {
  const { stage, target, run, key } = undoing;
  const isData = ({ name }: Column): boolean => run.shape.dataColumns.includes(name);
  const isCompared = (column: Column): boolean => isData(column) || run.shape.inplaceColumns.includes(column.name);
  const valueColumns = plainColumns(target).filter(
    (column) => !run.keyColumns.includes(column.name) && (isCompared(column) || !fillsItself(column)),
  );
  const rowType = stage.scratch.sql("row", "TYPE");
  await stage.run(createRowTypeSql(rowType, valueColumns));

  const since = `${literal(run.at)}::timestamptz::${target.period.type}`;
  const versions = (table: string, values: readonly string[]): string =>
    `SELECT ${["c.key_id", `greatest(${startOf(target, "t")}, ${since}) AS start`, `${endOf(target, "t")} AS stop`, ...values].join(", ")}
FROM ${rowsOfKeys(target, key, keys, table)} WHERE ${isLive(target, "t")} AND ${endsAfter(target, "t", since)}`;
  const now = versions(qualified(target.name), [`${packRow(rowType, valueColumns, named("t"))} AS old`]);
  const select = (first: string, values: readonly string[]): string =>
    `SELECT ${["key_id AS id, key_id, f.at::timestamptz AS at, f.kind, f.old", ...keyNames(key.columns, "k"), ...values].join(", ")}
FROM (${first}) f JOIN ${keys} k USING (key_id)`;
  const staging = async (sql: string): Promise<StagedChanges> => {
    const { name } = await stage.table("changes", sql);
    return { relation: name, keyColumns: key.columns, valueColumns, isCompared };
  };
  if (run.undo.wasEmpty) {
    const first = `SELECT DISTINCT ON (key_id) key_id, start AS at, 'deleted' AS kind, old FROM (${now}) n ORDER BY key_id, start`;
    return staging(select(first, stageAs(valueColumns, nullOf, "v")));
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
  const { name: before } = await stage.table("before", now, ["key_id"]);
  const { name: after } = await stage.table("after", versions(copy, stageAs(valueColumns, named("t"), "v")), [
    "key_id",
  ]);
  const differ = (only: (column: Column) => boolean): string =>
    anyDiffers(valueColumns, named("(b.old)"), staged("a", "v"), only);
  const bounds = [before, after].flatMap((table) =>
    ["start", "stop"].map((bound) => `SELECT key_id, ${bound} AS at FROM ${table}`),
  );
  const first = `SELECT DISTINCT ON (p.key_id) ${["p.key_id, p.at, b.old", ...valueColumns.map(staged("a", "v"))].join(", ")},
  CASE WHEN b.key_id IS NULL THEN 'inserted' WHEN a.key_id IS NULL THEN 'deleted' WHEN ${differ(isData)} THEN 'updated' ELSE 'inplace' END AS kind
FROM (${bounds.join(" UNION ")}) p
LEFT JOIN ${before} b ON b.key_id = p.key_id AND b.start <= p.at AND p.at < b.stop
LEFT JOIN ${after} a ON a.key_id = p.key_id AND a.start <= p.at AND p.at < a.stop
WHERE p.at < ${forever(target)} AND (num_nulls(a.key_id, b.key_id) = 1 OR ${differ(isCompared)})
ORDER BY p.key_id, p.at`;
  return staging(select(first, valueColumns.map(staged("f", "v"))));
}
