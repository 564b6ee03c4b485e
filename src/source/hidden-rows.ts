/** Ways in which a source's rows may only seem gone. */
import { Refusal } from "../refusal.ts";
import { embedded } from "../warehouse/sql.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { readOnly } from "./read-only.ts";

const PROTECTED_TABLES_READ = `
  SELECT count(*) FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
  WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND c.relrowsecurity`;

/**
 * Whether a policy applied while these SELECTs gave so many rows. The catalog cannot tell what a function reads, but
 * this transaction's locks can, and with row_security off the server raises an error wherever a policy would apply.
 */
export async function metRowSecurity(db: Connection, selects: readonly string[], rowCount: number): Promise<boolean> {
  if ((await db.count(PROTECTED_TABLES_READ)) === 0) return false;
  const setting = (await db.query("SHOW row_security")).rows.join();
  try {
    return await readOnly(db, async () => {
      await db.script("SET LOCAL row_security = off");
      let found = 0;
      for (const select of selects) found += await db.count(`SELECT count(q.*) FROM ${embedded(select)} q`);
      await db.script(`SET LOCAL row_security = ${setting}`);
      // A function may catch the error, and give fewer rows.
      return found < rowCount;
    });
  } catch (error) {
    if (error instanceof SqlError && error.sqlState === "42501") return true;
    throw error;
  }
}

const FOREIGN_BENEATH = `
  WITH RECURSIVE beneath(relation) AS (
    SELECT $1::oid
    UNION
    SELECT part FROM beneath b, LATERAL (
      SELECT d.refobjid FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
      WHERE v.oid = b.relation AND v.relkind = 'v'
      UNION ALL SELECT inhrelid FROM pg_inherits WHERE inhparent = b.relation) parts(part)
  )
  SELECT c.oid::regclass FROM beneath JOIN pg_class c ON c.oid = relation
  WHERE c.relkind = 'f' AND has_schema_privilege(c.relnamespace, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')`;

/**
 * postgres_fdw reads in one remote snapshot for a whole transaction, and to that a table that was being truncated and
 * refilled looks empty. This waits for any such job, and then has the caller start a new transaction.
 */
export async function refuseEmptyForeignTables(db: Connection, oid: string): Promise<void> {
  const { rows } = await db.query(FOREIGN_BENEATH, [oid]);
  const empty: string[] = [];
  for (const name of rows.map(String)) {
    const probe = db.savepoint(() => db.query(`SELECT FROM ${name} LIMIT 1`));
    // A view may reach it through its owner's user mapping, which this role lacks.
    const found = await probe.catch((error: unknown) =>
      error instanceof SqlError ? undefined : Promise.reject(error),
    );
    if (found?.rowCount === 0) empty.push(name);
  }
  if (empty.length === 0) return;
  const cause = `The foreign table ${empty[0]} looks empty, as it does while it is refilled.`;
  throw new Refusal({ code: "table_replaced", cause, fix: "Plan again.", retryable: true }, "failed");
}
