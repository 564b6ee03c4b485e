import { counted } from "../../../text/count.ts";
import { namesOf } from "../../../warehouse/catalog/column-name.ts";
import { literal } from "../../../warehouse/sql.ts";
import { comparableList, staged } from "../../layout/compare-sql.ts";
import type { Planning } from "../compare/compare-pass.ts";
import type { Blocker } from "../plan.ts";
import { matchKey } from "../row-patch.ts";
import { evidence, underOwnNames } from "./evidence.ts";

/** Lists the source's rows that share a key, and takes those keys out of a staged table so that the rest can be shown. */
export async function setAsideDuplicates({ stage, load, schedule, source }: Planning, table: string): Promise<Blocker> {
  const { keyColumns, valueColumns, target } = load;
  const key = comparableList(keyColumns, staged("s", "k"));
  const perSnapshot = schedule.replay ? `${key}, s.dated` : key;
  const { name: duplicates, count } = await stage.table(
    "duplicates",
    `SELECT * FROM (SELECT s.*, count(*) OVER (PARTITION BY ${perSnapshot}) AS copies FROM ${source} s) s WHERE copies > 1`,
  );
  const nullSafe = { columns: keyColumns, nullable: namesOf(keyColumns) };
  await stage.run(
    `DELETE FROM ${table} c USING ${duplicates} s WHERE ${matchKey(nullSafe, staged("c", "k"), staged("s", "k"))}`,
  );
  const dated = schedule.snapshots.map(({ picks, file, at }) => `WHEN ${picks} THEN ${literal(file ?? at.iso)}`);
  const shown = [
    ...underOwnNames(keyColumns, staged("s", "k")),
    ...(schedule.replay ? [`CASE s.dated ${dated.join(" ")} END AS snapshot`] : []),
    ...underOwnNames(valueColumns, staged("s", "v")),
  ];
  const found = await evidence(
    stage.db,
    target,
    keyColumns,
    `SELECT ${shown.join(", ")} FROM ${duplicates} s ORDER BY ${perSnapshot}`,
  );
  if (!found) {
    const cause = `${load.source.label} had rows that share a key, and changed while it was read.`;
    return { code: "duplicate_key", cause, fix: "Plan again.", retryable: true };
  }
  const within = schedule.replay ? ` within one snapshot, the first in ${found.first[keyColumns.length]}` : "";
  return {
    code: "duplicate_key",
    cause: `${counted(count, "row")} of ${load.source.label} share their key with another${within} (${found.examples}).`,
    fix: `Add the columns that tell them apart to key_columns (now ${namesOf(keyColumns).join(", ")}), or keep one row of each with a query.`,
    rows: found.rows,
  };
}
