/** Reads a replay's source once. Identical rows are folded into one, with a bit for each snapshot that has it. */

import type { Column } from "../../../warehouse/catalog/table.ts";
import { arrayLiteral } from "../../../warehouse/sql.ts";
import type { Load, LoadColumn } from "../../load/load.ts";
import { slotsSql } from "../../load/snapshots.ts";
import { fenced } from "../../patch/stage.ts";
import { nullOf, stagedType } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import { comparableList, staged } from "../../table/comparing.ts";
import { type KeyShare, keyShares } from "../key-shares.ts";
import type { Planning } from "../planner.ts";

const EXACT_AS_IS =
  /^(smallint|integer|bigint|boolean|uuid|date|timestamp with(out)? time zone|text|character varying)$/;

/** More snapshots than this are folded block by block, so that a row's bits stay few. */
const BLOCK = 1024;

export interface Folded {
  /** k1 …, v1 …, and the `first` and `last` slot of each run of snapshots in which a key has the same values. */
  readonly runs: string;
  readonly sourceRows: readonly number[];
  readonly hasDuplicates: boolean;
}

/** How many runs there are from one slot to another, and whether a key is in one of their snapshots twice. */
interface Stretch {
  readonly first: number;
  readonly last: number;
  readonly count: number;
  readonly repeated: boolean;
}

export async function foldSnapshots(planning: Planning): Promise<Folded> {
  const { stage, load } = planning;
  const { snapshots } = planning.schedule;
  const rows = snapshots.reduce((sum, snapshot) => sum + (snapshot.rows ?? 0), 0);
  const folds = (await keyShares(planning, rows)).shares.map((share) => foldSql(planning, share));
  // The server expects a group for each row. At this cost it hands on each half's groups, and not its rows.
  const { name: runs } = await stage.withSettings({ enable_sort: "off", parallel_tuple_cost: "0.04" }, () =>
    stage.table("runs", runsSql(load, fenced(folds.join("\nUNION ALL\n"))), keyNames(load.keyColumns)),
  );
  const stretches = await stage.db.records<Stretch>(
    `SELECT first, last, count(*), bool_or(repeated OR clashes) AS repeated FROM (
       SELECT first, last, repeated,
         first <= lag(last) OVER (PARTITION BY ${comparableList(load.keyColumns, staged("c", "k"))} ORDER BY first) AS clashes
       FROM ${runs} c
     ) r GROUP BY first, last`,
  );
  const steps = snapshots.map(() => 0);
  for (const { first, last, count } of stretches) {
    steps[first] = (steps[first] ?? 0) + count;
    steps[last + 1] = (steps[last + 1] ?? 0) - count;
  }
  let running = 0;
  const sourceRows = snapshots.map((_, slot) => {
    running += steps[slot] ?? 0;
    return running;
  });
  return { runs, sourceRows, hasDuplicates: stretches.some((stretch) => stretch.repeated) };
}

function stagedColumns({ keyColumns, storedColumns }: Load): { column: LoadColumn; name: string }[] {
  return [
    ...keyColumns.map((column, index) => ({ column, name: `k${index + 1}` })),
    ...storedColumns.map((column, index) => ({ column, name: `v${index + 1}` })),
  ];
}

/** Whether equal values of a column are also the same to look at, unlike 1.0 and 1.00. Others are folded as text. */
function isExact(column: Column): boolean {
  return (
    (EXACT_AS_IS.test(column.baseType) && !column.collation) || (column.baseType === "numeric" && column.modifier >= 0)
  );
}

function foldSql({ load, source, schedule: { snapshots } }: Planning, share: KeyShare): string {
  const read = stagedColumns(load).filter(({ column }) => column.source);
  const grouped = read.map(({ column, name }) => (isExact(column) ? `s.${name}` : `s.${name}::text COLLATE "C"`));
  // Rows of files that lack different columns mean different things, and are kept apart.
  const lacks = snapshots.map(({ missing }) => missing.join("\0"));
  const shapes = [...new Set(lacks)];
  const shape = `(${arrayLiteral(lacks.map((each) => shapes.indexOf(each)))}::int[])[slot + 1]`;
  const dates = `SELECT dated, slot / ${BLOCK} * ${BLOCK} AS base, ${shape} AS shape,
    set_bit(0::bit(${Math.min(snapshots.length, BLOCK)}), slot % ${BLOCK}, 1) AS bit FROM ${slotsSql(load, snapshots)} d`;
  const [blocks, differently] = [snapshots.length > BLOCK, shapes.length > 1];
  // Fenced by a bigint: the server takes the cast in OFFSET 0 for a real offset, which no parallel worker may run.
  return `SELECT ${read.map(({ name }, index) => `${grouped[index]} AS ${name}`).join(", ")},
    ${blocks ? "d.base" : "0"} AS base, count(*) AS rows, bit_or(d.bit) AS slots
  FROM ${source} s JOIN (${dates} OFFSET '0') d USING (dated)
  WHERE ${share(staged("s", "k"))}
  GROUP BY ${[...grouped, ...(blocks ? ["d.base"] : []), ...(differently ? ["d.shape"] : [])].join(", ")}`;
}

/** Each unbroken stretch of a folded row's bits is a run. Most rows have one, which is found without listing the bits. */
function runsSql(load: Load, folded: string): string {
  const restored = stagedColumns(load).map(({ column, name }) => {
    if (!column.source) return `${nullOf(column)} AS ${name}`;
    const collated = column.collatable && !column.collation ? ' COLLATE "default"' : "";
    return isExact(column) ? `g.${name}` : `g.${name}::${stagedType(column)}${collated} AS ${name}`;
  });
  return `SELECT ${restored.join(", ")}, g.base + r.first AS first, g.base + r.last AS last, g.rows > b.count AS repeated FROM ${folded} g,
LATERAL (SELECT position(B'1' IN g.slots) - 1 AS first, bit_count(g.slots)::int AS count) b,
LATERAL (SELECT bit_count(substring(g.slots FROM b.first + 1 FOR b.count)) = b.count AS unbroken) u,
LATERAL (
  SELECT b.first, b.first + b.count - 1 AS last WHERE u.unbroken
  UNION ALL
  SELECT lower(r), upper(r) - 1 FROM unnest((
    SELECT range_agg(int4range(n, n + 1)) FROM generate_series(b.first, length(g.slots) - 1) n WHERE get_bit(g.slots, n) = 1
  )) r WHERE NOT u.unbroken
) r`;
}
