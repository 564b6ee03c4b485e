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
): Promise<string> {
  const table = scratch.sql("source_rows");
  await db.script(`CREATE TABLE ${table} AS SELECT * FROM ${like} WITH NO DATA`);
  await readOnly(db, async () => {
    const branches: string[] = [];
    const flush = (): Promise<unknown> => db.query(`INSERT INTO ${table} ${branches.splice(0).join("UNION ALL ")}`);
    for (const select of selects) {
      if (branches.push(`SELECT * FROM ${embedded(select)} q\n`) === selectsPerStatement) await flush();
    }
    if (branches.length > 0) await flush();
  });
  await db.script(`ANALYZE ${table}`);
  return table;
}
