import type { Scratch } from "../warehouse/scratch.ts";
import { embedded } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { readOnly } from "./read-only.ts";

/** PostgreSQL plans a long UNION slowly, and a very long one not at all. */
const selectsPerStatement = 50;

/** Runs the SELECTs, which cannot write meanwhile, into one temporary table with the columns of `like`. */
export async function copyRows(
  db: Connection,
  scratch: Scratch,
  like: string,
  selects: Iterable<string>,
): Promise<{ relation: string; rowCount: number }> {
  const table = scratch.sql("source_rows");
  await db.script(`CREATE TABLE ${table} AS SELECT * FROM ${like} WITH NO DATA`);
  let rowCount = 0;
  await readOnly(db, async () => {
    const branches: string[] = [];
    const flush = async (): Promise<void> => {
      rowCount += (await db.query(`INSERT INTO ${table} ${branches.splice(0).join("UNION ALL ")}`)).rowCount;
    };
    for (const select of selects) {
      if (branches.push(`SELECT * FROM ${embedded(select)} q\n`) === selectsPerStatement) await flush();
    }
    if (branches.length > 0) await flush();
  });
  await db.script(`ANALYZE ${table}`);
  return { relation: table, rowCount };
}
