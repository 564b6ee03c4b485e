import { ident, literal, qualified } from "../../warehouse/sql.ts";
import { comparable, type Side } from "../table/comparing.ts";
import type { Planning } from "./planner.ts";

/** A share of the keys, as a condition on either side. */
export type KeyShare = (side: Side) => string;

export interface Shares {
  readonly shares: readonly KeyShare[];
  /** How the server had best join so many rows, which its planner cannot tell. */
  readonly settings: Readonly<Record<string, string>>;
}

export const ALL_KEYS: Shares = { shares: [() => "true"], settings: {} };

const FEWEST_TO_SPLIT = 200_000;
const SAMPLED_ROWS = 20_000;
const LEAST_SAMPLED_PERCENT = 0.5;
const MOST_OUT_OF_ORDER = 0.002;

/** In the planner's units. A plain scan costs about a fifth of this. */
const CHEAP_ROW = 0.15;

/** A table, or a view or query that only scans one, may be read more than once. */
export async function isCheapToRead({ stage, load, source }: Planning): Promise<boolean> {
  if (load.source.kept !== "computed") return true;
  const { rows } = await stage.db.query(`EXPLAIN (FORMAT JSON) SELECT * FROM ${source} s`);
  const [{ Plan: plan }] = JSON.parse(rows[0]?.[0] ?? "");
  return plan["Node Type"] === "Seq Scan" && !plan.Plans && plan["Total Cost"] < plan["Plan Rows"] * CHEAP_ROW;
}

/**
 * Two halves of the keys, parted at the median of a sample. One process runs a full join or a large grouping, but two
 * of them under UNION ALL run side by side. Each half reads the source.
 */
export async function keyShares(planning: Planning, rows: number): Promise<Shares> {
  const { stage, load, hasRows } = planning;
  const { source, target, keyColumns } = load;
  const [column] = keyColumns;
  const ordered =
    column?.equality.kind === "operator" && column.equality.schema === "pg_catalog" && !"AC".includes(column.category);
  if (!column || !ordered || column.source?.type !== column.type) return ALL_KEYS;
  const sampled = source.kept === "stored" ? source.relation : hasRows && qualified(target.name);
  if (rows < FEWEST_TO_SPLIT || target.cluster || !sampled || source.kept === "copied") return ALL_KEYS;
  if (!(await isCheapToRead(planning))) return ALL_KEYS;

  // Any order will do that keeps equal keys together, and bytes are the quickest.
  const collation = column.collatable && !column.collation ? ' COLLATE "C"' : "";
  const value = (side: Side): string => comparable(column, side(column, 0)) + collation;
  const inSample: Side = () => `s.${ident(source.kept === "stored" ? (column.source ?? column).name : column.name)}`;
  const { median: found, sorted } = await stage.db.one<{ median: string | null; sorted: boolean | null }>(
    `SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY key)::text AS median, avg((key < previous)::int) < ${MOST_OUT_OF_ORDER} AS sorted
     FROM (SELECT ${value(inSample)} AS key, lag(${value(inSample)}) OVER () AS previous
       FROM ${sampled} s TABLESAMPLE SYSTEM (${Math.max(LEAST_SAMPLED_PERCENT, (100 * SAMPLED_ROWS) / rows)})) sample
     WHERE current_setting('max_parallel_workers_per_gather') <> '0'`,
  );
  if (found === null) return ALL_KEYS;
  const median = `${literal(found)}::${column.baseType}`;
  const indexed = target.table?.uniqueKeys.some(({ columns }) => columns[0] === column.name);
  return {
    shares: [
      (side) => `${value(side)} < ${median}`,
      (side) => `(${value(side)} >= ${median} OR ${side(column, 0)} IS NULL)`,
    ],
    // Rows that lie in key order merge with the index sooner than they hash. For others, the index's order is the slowest.
    settings: sorted && indexed && !column.collatable ? { enable_hashjoin: "off" } : { enable_indexscan: "off" },
  };
}
