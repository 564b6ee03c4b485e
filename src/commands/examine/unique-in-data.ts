import { comparable, comparableList, keyIs, named, stageAs, staged } from "../../history/index.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, outputText } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";

export interface KeyCheck {
  /** How many keys have more than one row. */
  readonly duplicates: number;
  /** The commonest of them: the key's values, then its number of rows. */
  readonly examples: Cell[][];
}

type Key = readonly Column[];

const SAMPLE_ROWS = 5000;
const MAX_SCANS = 8;

/** Reads the whole relation. NULL equals NULL, as in a load. */
export async function findDuplicates(db: Connection, relation: string, key: Key): Promise<KeyCheck> {
  const grouped = stageAs(key, (column, index) => comparable(column, named("s")(column, index)), "k");
  const values = key.map(staged("d", "k"));
  const { rows } = await db.query(
    `SELECT count(*) OVER (), ${values.map(outputText).join(", ")}, d.copies FROM (
       SELECT ${grouped.join(", ")}, count(*) AS copies FROM ${relation} s
       GROUP BY ${comparableList(key, named("s"))} HAVING count(*) > 1
     ) d ORDER BY d.copies DESC, ${values.join(", ")} LIMIT 5`,
  );
  return { duplicates: Number(rows[0]?.[0] ?? 0), examples: rows.map((row) => row.slice(1)) };
}

/** The candidates that do not repeat among the first rows that meet a condition on the alias `s`. */
export async function uniqueInSample(
  db: Connection,
  relation: string,
  candidates: readonly Key[],
  where: string = "true",
): Promise<Key[]> {
  if (candidates.length === 0) return [];
  const columns = [...new Set(candidates.flat())].map(named("s"));
  const repeats = candidates.map(
    (key) => `EXISTS (SELECT FROM sample s GROUP BY ${comparableList(key, named("s"))} HAVING count(*) > 1)`,
  );
  const { rows } = await db.query(
    `WITH sample AS MATERIALIZED (SELECT ${columns.join(", ")} FROM ${relation} s WHERE ${where} LIMIT ${SAMPLE_ROWS})
     SELECT ${repeats.join(", ")}`,
  );
  return candidates.filter((_, index) => rows[0]?.[index] === "f");
}

/** The first candidate that is unique in all rows. The rows that refute one are tried on the rest, which saves scans. */
export async function firstUnique(
  db: Connection,
  relation: string,
  candidates: readonly Key[],
): Promise<Key | undefined> {
  let left = await uniqueInSample(db, relation, candidates);
  for (let scan = 0; scan < MAX_SCANS; scan++) {
    const [key, ...rest] = left;
    if (!key) break;
    const { duplicates, examples } = await findDuplicates(db, relation, key);
    if (duplicates === 0) return key;
    left = await uniqueInSample(db, relation, rest, anyOf(examples.map((values) => keyIs(key, named("s"), values))));
  }
  return undefined;
}

/** The planner's guess, which there is for views and queries too. */
export async function estimateRows(db: Connection, relation: string): Promise<number> {
  const { rows } = await db.query(`EXPLAIN (FORMAT JSON) SELECT FROM ${relation} s`);
  return JSON.parse(String(rows[0]?.[0]))[0].Plan["Plan Rows"];
}
