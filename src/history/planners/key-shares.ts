import { literal } from "../../warehouse/sql.ts";
import { convertOrFail, sourceSide } from "../load/source-side.ts";
import { comparable, type Side, staged } from "../table/comparing.ts";
import type { Planning } from "./planner.ts";

/** A share of the keys, as a condition on either side. */
export type KeyShare = (side: Side) => string;

export const ALL_KEYS: readonly KeyShare[] = [() => "true"];

const FEWEST_TO_SPLIT = 200_000;
const SAMPLED_ROWS = 40_000;

/**
 * Two halves of the keys, parted at the median of a sample. One process runs a full join or a large grouping, but two
 * of them under UNION ALL run side by side. Each half reads the source, so that must be a stored table.
 */
export async function keyShares({ stage, load }: Planning, rows: number): Promise<readonly KeyShare[]> {
  const { source, keyColumns } = load;
  const [column] = keyColumns;
  const ordered =
    column?.equality.kind === "operator" && column.equality.schema === "pg_catalog" && column.category !== "A";
  if (!column || !ordered || column.source?.type !== column.type) return ALL_KEYS;
  if (rows < FEWEST_TO_SPLIT || source.kept !== "stored") return ALL_KEYS;
  // Any order will do that keeps equal keys together, and bytes are the quickest.
  const collation = column.collatable && !column.collation ? ' COLLATE "C"' : "";
  const value = (side: Side): string => comparable(column, side(column, 0)) + collation;
  const relation = `(SELECT * FROM ${source.relation} TABLESAMPLE SYSTEM (${(100 * SAMPLED_ROWS) / rows}))`;
  const sample = await stage.db.query(
    `SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY ${value(staged("s", "k"))})
     FROM ${sourceSide({ ...load, source: { ...source, relation } }, convertOrFail)} s
     WHERE current_setting('max_parallel_workers_per_gather') <> '0'`,
  );
  const median = sample.rows[0]?.[0] ?? null;
  if (median === null) return ALL_KEYS;
  const below: KeyShare = (side) => `${value(side)} < ${literal(median)}::${column.baseType}`;
  return [below, (side) => `(${below(side)}) IS NOT TRUE`];
}
