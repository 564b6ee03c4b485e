import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { arrayLiteral } from "../../warehouse/sql.ts";
import { slotsSql } from "../load/snapshots.ts";
import { evidence, underOwnNames } from "../patch/evidence.ts";
import type { Staged } from "../patch/stage.ts";
import { readFirst } from "../patch/stage.ts";
import { keyNames, matchKey } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparableList, staged } from "../table/comparing.ts";
import type { Planning } from "./planner.ts";
import type { PlannedSnapshots } from "./read-snapshots.ts";

/** What is left of the source once its duplicate keys are set aside. */
type Sifted = Pick<PlannedSnapshots, "blockers" | "sourceRows">;

/** Lists the source's rows that share a key, and takes those keys out of a staged table so that the rest can be shown. */
export async function setAsideDuplicates(
  planning: Planning,
  table: string,
  sourceRows: readonly number[],
): Promise<Sifted> {
  const { stage, load, schedule, source } = planning;
  const { keyColumns } = load;
  const key = comparableList(keyColumns, staged("s", "k"));
  const perSnapshot = schedule.replay ? `${key}, s.dated` : key;
  const { name: duplicates, count } = await stage.table(
    "duplicates",
    `SELECT * FROM (SELECT s.*, count(*) OVER (PARTITION BY ${perSnapshot}) AS copies FROM ${source} s) s WHERE copies > 1`,
  );
  const nullSafe = { columns: keyColumns, nullable: namesOf(keyColumns) };
  const isDuplicate = `EXISTS (SELECT FROM ${duplicates} s WHERE ${matchKey(nullSafe, staged("c", "k"), staged("s", "k"))})`;
  await stage.run(`DELETE FROM ${table} c WHERE ${isDuplicate}`);
  const read = readFirst(
    `SELECT ${[...keyNames(keyColumns), ...(schedule.replay ? ["dated"] : [])].join(", ")} FROM ${source} s`,
  );
  const slots = schedule.replay ? `JOIN ${slotsSql(load, schedule.snapshots)} d USING (dated)` : "";
  const { rows } = await stage.db.query(
    `SELECT ${slots ? "d.slot" : "0"}, count(*) FROM ${read} c ${slots} WHERE ${isDuplicate} GROUP BY 1`,
  );
  const aside = new Map(rows.map(([slot, copies]) => [Number(slot), Number(copies)]));
  return {
    blockers: [await duplicateBlocker(planning, { name: duplicates, count }, perSnapshot)],
    sourceRows: sourceRows.map((rows, index) => rows - (aside.get(index) ?? 0)),
  };
}

async function duplicateBlocker(
  { stage, load, schedule }: Planning,
  { name: duplicates, count }: Staged,
  perSnapshot: string,
): Promise<Blocker> {
  const { keyColumns, valueColumns, target } = load;
  const names = arrayLiteral(schedule.snapshots.map(({ file, at }) => file ?? at.iso));
  const slots = schedule.replay ? `JOIN ${slotsSql(load, schedule.snapshots)} d USING (dated)` : "";
  const shown = [
    ...underOwnNames(keyColumns, staged("s", "k")),
    ...(schedule.replay ? [`(${names}::text[])[d.slot + 1] AS snapshot`] : []),
    ...underOwnNames(valueColumns, staged("s", "v")),
  ];
  const found = await evidence(
    stage.db,
    target,
    keyColumns,
    `SELECT ${shown.join(", ")} FROM ${duplicates} s ${slots} ORDER BY ${perSnapshot}`,
  );
  if (!found) {
    const cause = `${load.source.label} had rows that share a key, and changed while it was read.`;
    return { code: "duplicate_key", cause, fix: "Plan again.", retryable: true };
  }
  const within = schedule.replay ? ` within one snapshot, the first in ${found.first[keyColumns.length]}` : "";
  return {
    code: "duplicate_key",
    cause: `${counted(count, "row")} of ${load.source.label} share their key with another${within} (${found.examples}).`,
    fix: `Add the columns that tell them apart to key_columns (now ${namesOf(keyColumns).join(", ")}), or, if the rows are a log of changes, name the column with their time in event_time. duplicates: identical drops exact copies; for a file, first or last picks one.`,
    rows: found.rows,
  };
}
