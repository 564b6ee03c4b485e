import { anyOf, ident, literal, qualified } from "../../warehouse/sql.ts";
import { comparable, named, type Side, staged } from "../table/comparing.ts";
import type { Planning } from "./planner.ts";

/** A share of the keys, as a condition on the source's rows `s`, and on the target's `t`. */
export interface KeyShare {
  readonly source: string;
  readonly target: string;
}

export interface Shares {
  readonly shares: readonly KeyShare[];
  /** How the server had best join so many rows, which its planner cannot tell. */
  readonly settings: Readonly<Record<string, string>>;
}

export const ALL_KEYS: Shares = { shares: [{ source: "true", target: "true" }], settings: {} };

export const FEWEST_TO_SPLIT = 200_000;
/** Neighbours in a block have nearly the same key, so a sample takes many blocks, and few rows of each. */
const SAMPLE = { rows: 100_000, leastPercent: 0.5, mostPercent: 10, kept: 0.1 };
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
  const percent = Math.min(SAMPLE.mostPercent, Math.max(SAMPLE.leastPercent, (100 * SAMPLE.rows) / rows));
  const { median: found, sorted } = await stage.db.one<{ median: string | null; sorted: boolean | null }>(
    `SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY key)::text AS median, avg((key < previous)::int) < ${MOST_OUT_OF_ORDER} AS sorted
     FROM (SELECT ${value(inSample)} AS key, lag(${value(inSample)}) OVER () AS previous
       FROM ${sampled} s TABLESAMPLE SYSTEM (${percent}) WHERE random() < ${SAMPLE.kept}) sample
     WHERE current_setting('max_parallel_workers_per_gather') <> '0'`,
  );
  if (found === null) return ALL_KEYS;
  const median = `${literal(found)}::${column.baseType}`;
  const indexed = target.table?.uniqueKeys.some(({ columns }) => columns[0] === column.name);
  // Rows that lie in key order merge with the index sooner than they hash. For others, the index's order is the slowest.
  const merges = sorted && indexed && !column.collatable;
  const [s, t] = [staged("s", "k"), named("t")];
  const lower = (side: Side): string => `${value(side)} < ${median}`;
  // Only a plain range lets an index skip the other half.
  const upper = (side: Side, mayBeNull: boolean): string =>
    anyOf([`${value(side)} >= ${median}`, mayBeNull && `${side(column, 0)} IS NULL`]);
  const nulls = `SELECT FROM ${qualified(target.name)} t WHERE ${t(column, 0)} IS NULL LIMIT 1`;
  const targetHasNull = !merges || (await stage.db.query(nulls)).rowCount > 0;
  return {
    shares: [
      { source: lower(s), target: lower(t) },
      { source: upper(s, !column.source.notNull), target: upper(t, targetHasNull) },
    ],
    settings: merges ? { enable_hashjoin: "off" } : { enable_indexscan: "off" },
  };
}
