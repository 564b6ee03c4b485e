/** Reads a replay's source once. Identical rows are folded into one, with a bit for each snapshot that has it. */
import type { Column } from "../../../warehouse/catalog/table.ts";
import type { Load, LoadColumn } from "../../load/load.ts";
import { nullOf } from "../../load/source-side.ts";
import { fenced } from "../../patch/stage.ts";
import { stagedType } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import { type KeyShare, keyShares } from "../../planners/key-shares.ts";
import type { Planning } from "../../planners/planner.ts";
import { comparableList, staged } from "../../table/comparing.ts";
import type { Slot } from "./slots.ts";
import type { SourceRuns } from "./source-runs.ts";

const EXACT_AS_IS =
  /^(smallint|integer|bigint|boolean|uuid|date|timestamp with(out)? time zone|text|character varying)$/;

/** How many runs there are from one slot to another, and whether a key is in one of their snapshots twice. */
interface Stretch {
  readonly first: number;
  readonly last: number;
  readonly count: number;
  readonly repeated: boolean;
}

export async function foldSnapshots(planning: Planning, slots: readonly Slot[]): Promise<SourceRuns> {
  const { stage, load } = planning;
  const rows = slots.reduce((sum, slot) => sum + (slot.rows ?? 0), 0);
  const folds = (await keyShares(planning, rows)).map((share) => foldSql(planning, slots, share));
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
  return {
    runs,
    gone: undefined,
    sourceRows: slots.map(({ slot }) =>
      stretches.reduce((sum, { first, last, count }) => sum + (first <= slot && slot <= last ? count : 0), 0),
    ),
    hasDuplicates: stretches.some((stretch) => stretch.repeated),
  };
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

function foldSql({ load, source }: Planning, slots: readonly Slot[], share: KeyShare): string {
  const read = stagedColumns(load).filter(({ column }) => column.source);
  const grouped = read.map(({ column, name }) => (isExact(column) ? `s.${name}` : `s.${name}::text COLLATE "C"`));
  const width = (slots.at(-1)?.slot ?? 0) + 1;
  // Rows of files that lack different columns mean different things, and are kept apart.
  const shapeOf = ({ missing }: Slot): string => missing.join("\0");
  const shapes = [...new Set(slots.map(shapeOf))];
  const dates = slots.map(
    (slot) => `(${slot.picks}, ${shapes.indexOf(shapeOf(slot))}, set_bit(0::bit(${width}), ${slot.slot}, 1))`,
  );
  return `SELECT ${read.map(({ name }, index) => `${grouped[index]} AS ${name}`).join(", ")},
    count(*) AS rows, bit_or(d.bit) AS slots
  FROM ${source} s JOIN (VALUES ${dates.join(", ")}) d(dated, shape, bit) USING (dated)
  WHERE ${share(staged("s", "k"))}
  GROUP BY ${[...grouped, ...(shapes.length > 1 ? ["d.shape"] : [])].join(", ")}`;
}

/** Each unbroken stretch of a folded row's bits is a run. Most rows have one, which is found without listing the bits. */
function runsSql(load: Load, folded: string): string {
  const restored = stagedColumns(load).map(({ column, name }) => {
    if (!column.source) return `${nullOf(column)} AS ${name}`;
    const collated = column.collatable && !column.collation ? ' COLLATE "default"' : "";
    return isExact(column) ? `g.${name}` : `g.${name}::${stagedType(column)}${collated} AS ${name}`;
  });
  return `SELECT ${restored.join(", ")}, r.first, r.last, g.rows > b.count AS repeated FROM ${folded} g,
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
