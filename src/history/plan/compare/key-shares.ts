import { literal, qualified } from "../../../warehouse/sql.ts";
import { comparable, named, type Side } from "../../layout/compare-sql.ts";
import type { Planning } from "../planner.ts";
import type { KeyShare } from "./join-sql.ts";

export const ALL_KEYS: readonly KeyShare[] = [() => "true"];

const FEWEST_TO_SPLIT = 200_000;
const SAMPLED_ROWS = 10_000;

/**
 * Two halves of the keys, parted at the median of a sample. One process runs a full join, at least before PostgreSQL
 * 16, but two of them under UNION ALL run side by side. Each half reads the source, so that must be a stored table.
 */
export async function keyShares({ stage, load, schedule }: Planning): Promise<readonly KeyShare[]> {
  const { target, source, keyColumns } = load;
  const [column] = keyColumns;
  const { live } = schedule.survey;
  const ordered =
    column?.equality.kind === "operator" && column.equality.schema === "pg_catalog" && column.category !== "A";
  if (!column || !ordered || live < FEWEST_TO_SPLIT || source.kept !== "stored" || target.table?.kind !== "table")
    return ALL_KEYS;
  // Any order will do that keeps equal keys together, and bytes are the quickest.
  const collation = column.collatable && !column.collation ? ' COLLATE "C"' : "";
  const value = (side: Side): string => comparable(column, side(column, 0)) + collation;
  const { rows } = await stage.db.query(
    `SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY ${value(named("t"))})
     FROM ${qualified(target.name)} t TABLESAMPLE SYSTEM (${(100 * SAMPLED_ROWS) / Math.max(live, target.table.estimatedRows ?? 0)})
     WHERE current_setting('max_parallel_workers_per_gather') <> '0'`,
  );
  const median = rows[0]?.[0] ?? null;
  if (median === null) return ALL_KEYS;
  const below: KeyShare = (side) => `${value(side)} < ${literal(median)}::${column.baseType}`;
  return [below, (side) => `(${below(side)}) IS NOT TRUE`];
}
