/** The first part of a rewrite: what the source says of each key that may change. */

import type { Column } from "../../../warehouse/catalog/table.ts";
import { stagedType } from "../../changes/staged-changes.ts";
import { comparableList, staged } from "../../layout/compare-sql.ts";
import { comparePass } from "../compare/compare-pass.ts";
import { type KeyShare, keyShares } from "../compare/key-shares.ts";
import { nullOf } from "../compare/source-side.ts";
import type { Planning } from "../planner.ts";
import { keyNames } from "../row-patch.ts";
import type { Slot } from "./slots.ts";

export interface SourceRuns {
  /** k1 …, v1 …, and the `first` and `last` slot of each run of snapshots in which a key has the same values. */
  readonly runs: string;
  /** k1 … of keys that the source lacks, where those are known already. */
  readonly gone: string | undefined;
  readonly sourceRows: readonly number[];
  readonly hasDuplicates: boolean;
}

/** One snapshot: the same pass as a plain load's, so that only keys that differ are worked on further. */
export async function readSnapshot(planning: Planning): Promise<SourceRuns> {
  const { table, sourceRows, hasDuplicates } = await comparePass(planning, "compared");
  return {
    runs: `(SELECT *, 0 AS first, 0 AS last FROM ${table} WHERE kind <> 'deleted')`,
    gone: `(SELECT * FROM ${table} WHERE kind = 'deleted')`,
    sourceRows: [sourceRows],
    hasDuplicates,
  };
}

const EXACT_AS_IS =
  /^(smallint|integer|bigint|boolean|uuid|date|timestamp with(out)? time zone|text|character varying)$/;

/** Whether equal values of a column are also the same to look at, unlike 1.0 and 1.00. */
function isExact(column: Column): boolean {
  return (
    (EXACT_AS_IS.test(column.baseType) && !column.collation) || (column.baseType === "numeric" && column.modifier >= 0)
  );
}

/**
 * Many snapshots: identical rows are folded into one, with a bit for each snapshot that has it. The source is read
 * once, and all that follows works on the few rows that are left.
 */
export async function readReplay(planning: Planning, slots: readonly Slot[]): Promise<SourceRuns> {
  const { stage, load, source } = planning;
  const columns = [
    ...load.keyColumns.map((column, index) => ({ column, name: `k${index + 1}` })),
    ...load.storedColumns.map((column, index) => ({ column, name: `v${index + 1}` })),
  ];
  const read = columns.filter(({ column }) => column.source);
  const grouped = read.map(({ column, name }) => (isExact(column) ? `s.${name}` : `s.${name}::text COLLATE "C"`));
  const restored = columns.map(({ column, name }) => {
    if (!column.source) return `${nullOf(column)} AS ${name}`;
    const collated = column.collatable && !column.collation ? ' COLLATE "default"' : "";
    return isExact(column) ? `g.${name}` : `g.${name}::${stagedType(column)}${collated} AS ${name}`;
  });
  const width = (slots.at(-1)?.slot ?? 0) + 1;
  // Rows of files that lack different columns mean different things, and are kept apart.
  const shapes = slots.map(({ missing }) => missing.join("\0"));
  const dates = slots.map(
    ({ picks, slot }, index) =>
      `(${picks}, ${slot}, ${shapes.indexOf(String(shapes[index]))}, set_bit(0::bit(${width}), ${slot}, 1))`,
  );
  const shares = await keyShares(
    planning,
    slots.reduce((sum, { rows = 0 }) => sum + rows, 0),
  );
  const folded = (
    share: KeyShare,
  ): string => `SELECT ${read.map(({ name }, index) => `${grouped[index]} AS ${name}`).join(", ")},
    min(d.slot) AS first, max(d.slot) AS last, count(*) AS rows, bit_or(d.bit) AS slots
  FROM ${source} s JOIN (VALUES ${dates.join(", ")}) d(dated, slot, shape, bit) USING (dated)
  WHERE ${share(staged("s", "k"))}
  GROUP BY ${[...grouped, "d.shape"].join(", ")}`;
  const whole = "bit_count(g.slots) = g.last - g.first + 1";
  // The server expects a group for each row. At this cost it hands on each half's groups, and not its rows.
  await stage.db.script("SET LOCAL enable_sort = off; SET LOCAL parallel_tuple_cost = 0.04");
  const { name: groups } = await stage.table("groups", shares.map(folded).join("\nUNION ALL\n"));
  await stage.db.script("SET LOCAL enable_sort = on; SET LOCAL parallel_tuple_cost TO DEFAULT");
  const { name: runs } = await stage.table(
    "runs",
    `SELECT ${restored.join(", ")}, r.first, r.last, g.rows > bit_count(g.slots) AS repeated
FROM ${groups} g, LATERAL (
  SELECT g.first, g.last WHERE ${whole}
  UNION ALL
  SELECT lower(r), upper(r) - 1 FROM unnest((
    SELECT range_agg(int4range(n, n + 1)) FROM generate_series(g.first, g.last) n WHERE get_bit(g.slots, n) = 1
  )) r WHERE NOT ${whole}
) r`,
    keyNames(load.keyColumns),
  );
  const lengths = await stage.db.records<{ first: number; last: number; count: number; repeated: boolean }>(
    `SELECT first, last, count(*), bool_or(repeated OR clashes) AS repeated FROM (
       SELECT first, last, repeated,
         first <= lag(last) OVER (PARTITION BY ${comparableList(load.keyColumns, staged("c", "k"))} ORDER BY first) AS clashes
       FROM ${runs} c
     ) r GROUP BY first, last`,
  );
  return {
    runs,
    gone: undefined,
    sourceRows: slots.map(({ slot }) =>
      lengths.reduce((sum, { first, last, count }) => sum + (first <= slot && slot <= last ? count : 0), 0),
    ),
    hasDuplicates: lengths.some((length) => length.repeated),
  };
}
