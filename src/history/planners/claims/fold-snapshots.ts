/** Reads a replay's source once. Identical rows are folded into one, with a bit for each snapshot that has it. */

import type { Column } from "../../../warehouse/catalog/table.ts";
import { arrayLiteral } from "../../../warehouse/sql.ts";
import { timesSql } from "../../load/horizon.ts";
import type { Load, LoadColumn } from "../../load/load.ts";
import type { Snapshot } from "../../load/snapshots.ts";
import { slotsSql, sourceMoved, unbrokenRange } from "../../load/snapshots.ts";
import type { Staged } from "../../patch/stage.ts";
import { fenced } from "../../patch/stage.ts";
import { nullOf, stagedType } from "../../patch/staged-changes.ts";
import { keyNames } from "../../patch/steps.ts";
import { comparableList, staged } from "../../table/comparing.ts";
import { inSequence } from "../claims.ts";
import { type KeyShare, keyShares } from "../key-shares.ts";
import type { Planning } from "../planner.ts";
import type { Unread } from "./ignored-values.ts";

const EXACT_AS_IS =
  /^(smallint|integer|bigint|boolean|uuid|date|timestamp with(out)? time zone|text|character varying)$/;

/** More snapshots than this are folded block by block, so that a row's bits stay few. */
const BLOCK = 1024;

/** Compiling takes the server about a second, and far longer for a wide table. */
const WORTH_COMPILING = { fewestRows: 20_000_000, mostColumns: 30 };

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

/**
 * With `inWindow`, the runs are `inSequence`, and have those columns in the place of their key and values. They speak
 * of the run `c` in the window `time`. Without it, the values that are `unread` stay NULL.
 */
export async function foldSnapshots(
  planning: Planning,
  inWindow: string | undefined,
  unread: Unread | undefined,
): Promise<Folded> {
  const { stage, load } = planning;
  const { snapshots } = planning.schedule;
  const rows = snapshots.reduce((sum, snapshot) => sum + (snapshot.rows ?? 0), 0);
  const { shares } = await keyShares(planning, rows);
  const read = unread?.without ?? load;
  const halves = `(${shares.map((share) => runsSql(read, foldSql({ ...planning, load: read }, share))).join("\nUNION ALL\n")})`;
  const key = comparableList(load.keyColumns, staged("c", "k"));
  const withClashes = (relation: string, columns: readonly string[]): string =>
    `SELECT ${["first, last, repeated OR (lead(first) OVER time <= last) IS TRUE AS repeated", ...columns].join(", ")}
FROM ${relation} c WINDOW time AS (PARTITION BY ${key} ORDER BY first)`;
  const stageRuns = async (): Promise<Staged> => {
    const unordered = fenced(`SELECT * FROM ${halves} c`);
    if (!inWindow)
      return stage.table("runs", `SELECT * FROM ${unordered} c`, [...keyNames(load.keyColumns), "first", "last"]);
    const timed = `SELECT *, (${timesSql(load.target, snapshots)})[first + 1] AS start FROM ${unordered} c`;
    // Sorted in a select of their own, each half is sorted by its worker.
    const sorted = `(SELECT * FROM ${unread ? await unread.complete(timed) : halves} c ORDER BY ${key}, first)`;
    const select = withClashes(sorted, ["(row_number() OVER time)::int AS place", inWindow]);
    return stage.table("runs", inSequence(select), ["key_id", "kind"]);
  };
  const compiles = rows >= WORTH_COMPILING.fewestRows && stagedColumns(load).length <= WORTH_COMPILING.mostColumns;
  if (compiles) await stage.db.script("SET LOCAL jit = DEFAULT");
  // The server expects a group for each row. At this cost it hands on each half's groups, and not its rows.
  const { name: runs } = await stage.withSettings({ parallel_tuple_cost: "0.04" }, stageRuns);
  if (compiles) await stage.db.script("SET LOCAL jit = off");
  const stretches = await stage.db.records<Stretch>(
    `SELECT first, last, count(*), bool_or(repeated) AS repeated FROM ${inWindow ? runs : `(${withClashes(runs, [])})`} r GROUP BY first, last`,
  );
  if (stretches.some(({ last }) => last === snapshots.length)) throw sourceMoved(load);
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
  const { join, bit, base, apart } = bitsOf(load, snapshots);
  // An xid cannot be sorted, so with one the server has to hash the rows.
  return `SELECT ${read.map(({ name }, index) => `${grouped[index]} AS ${name}`).join(", ")},
    ${base} AS base, count(*) AS rows, bit_or(${bit})::${bitsFor(snapshots)} AS slots
  FROM ${source} s ${join}
  WHERE ${share.source}
  GROUP BY ${[...grouped, "'0'::xid", ...apart].join(", ")}`;
}

/** One slot more than there are snapshots: the last is for rows that belong to none of them. */
function bitsFor(snapshots: readonly Snapshot[]): string {
  return `bit(${Math.min(snapshots.length + 1, BLOCK)})`;
}

/** How the row `s` finds its snapshot's bit, as SQL. */
interface Bits {
  readonly join: string;
  readonly bit: string;
  /** The first slot of its block. */
  readonly base: string;
  /** What keeps equal rows from being folded. */
  readonly apart: readonly string[];
}

function bitsOf(load: Load, snapshots: readonly Snapshot[]): Bits {
  const stray = snapshots.length;
  // Rows of files that lack different columns mean different things.
  const lacks = snapshots.map(({ missing }) => missing.join("\0"));
  const shapes = [...new Set(lacks)];
  // A bigint is quicker to fold than a string of bits, and a subtraction than a join.
  const few = stray < 64;
  const range = few && shapes.length === 1 && unbrokenRange(load, snapshots);
  if (range) {
    const bit = `1::bigint << CASE WHEN s.dated BETWEEN ${range.join(" AND ")} THEN ${range[1]} + 1 - s.dated ELSE 0 END`;
    return { join: "", bit, base: "0", apart: [] };
  }
  const bitOf = (slot: string): string =>
    `set_bit(0::${bitsFor(snapshots)}, ${slot} % ${BLOCK}, 1)${few ? "::bigint" : ""}`;
  const shape = `(${arrayLiteral(lacks.map((each) => shapes.indexOf(each)))}::int[])[slot + 1]`;
  const dates = `SELECT dated, slot, ${shape} AS shape, ${bitOf("slot")} AS bit FROM ${slotsSql(load, snapshots)} d`;
  const block = stray >= BLOCK ? [`coalesce(d.slot, ${stray}) / ${BLOCK} * ${BLOCK}`] : [];
  return {
    // Fenced by a bigint: the server takes the cast in OFFSET 0 for a real offset, which no parallel worker may run.
    join: `LEFT JOIN (${dates} OFFSET '0') d USING (dated)`,
    bit: `coalesce(d.bit, ${bitOf(String(stray))})`,
    base: block[0] ?? "0",
    apart: [...(shapes.length > 1 ? ["d.shape"] : []), ...block],
  };
}

/** Each unbroken stretch of a folded row's bits is a run. Most rows have one, which is found without listing the bits. */
function runsSql(load: Load, folded: string): string {
  const restored = stagedColumns(load).map(({ column, name }) => {
    if (!column.source) return `${nullOf(column)} AS ${name}`;
    const collated = column.collatable && !column.collation ? ' COLLATE "default"' : "";
    return isExact(column) ? `g.${name}` : `g.${name}::${stagedType(column)}${collated} AS ${name}`;
  });
  const lowest = "position(B'1' IN slots) - 1";
  const unbroken = `position(B'1' IN substring(slots FROM ${lowest} + bit_count(slots)::int + 1)) = 0`;
  return `SELECT ${restored.join(", ")}, true AS live, rows > bit_count(slots) AS repeated,
  base + n AS first, base + n + position(B'0' IN substring(slots || B'0' FROM n + 1)) - 2 AS last
FROM (SELECT *, generate_series(${lowest}, CASE WHEN ${unbroken} THEN ${lowest} ELSE length(slots) - 1 END) AS n FROM (${folded} OFFSET '0') g) g
WHERE get_bit(slots, n) > get_bit(B'0' || slots, n)`;
}
