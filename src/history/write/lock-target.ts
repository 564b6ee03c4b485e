import { createHash } from "node:crypto";
import { Refusal } from "../../refusal.ts";
import { displayName, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** "yore" as a number: the first half of each of its advisory locks. */
const LOCK_CLASS = 0x796f7265;

export const DEFAULT_LOCK_TIMEOUT = 60;
export const SET_UP_LOCK_SQL = `SELECT pg_advisory_xact_lock(${LOCK_CLASS}, 0)`;

function lockId(target: TableName): number {
  return (createHash("sha256").update(qualified(target)).digest().readUInt32BE() >>> 1) | 1;
}

function tableOid(target: TableName): string {
  return `(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = ${literal(target.schema)} AND c.relname = ${literal(target.name)} AND c.relkind IN ('r', 'p')
      AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE'))`;
}

/**
 * Keeps other writers off the target until the transaction ends; readers go on. The advisory lock covers a target that
 * does not exist yet. `seconds` also bounds every later wait for a lock in this transaction.
 */
export async function lockTarget(db: Connection, access: Access, target: TableName, seconds: number): Promise<void> {
  access.progress(`Locking ${displayName(target)}`);
  await db.script(`SET LOCAL lock_timeout = ${Math.max(1, Math.round(seconds * 1000))}`);
  try {
    await db.savepoint(async () => {
      await db.query(`SELECT pg_advisory_xact_lock(${LOCK_CLASS}, ${lockId(target)})`);
      // A role that may not write is told so by the plan, with all else that it lacks.
      const { rows } = await db.query(`SELECT ${tableOid(target)}`);
      if (rows[0]?.[0]) await db.query(`LOCK TABLE ${qualified(target)} IN SHARE ROW EXCLUSIVE MODE`);
    });
  } catch (error) {
    if (error instanceof SqlError && error.sqlState === "55P03") throw await stillLocked(db, target, seconds);
    throw error;
  }
}

async function stillLocked(db: Connection, target: TableName, seconds: number): Promise<Refusal> {
  const { rows } = await db.query(
    `SELECT DISTINCT concat('process ', l.pid, ' of ' || a.usename, ' (' || nullif(a.application_name, '') || ')',
       ', in a transaction for ' || date_trunc('second', clock_timestamp() - a.xact_start))
     FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
     WHERE l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
       AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
       AND (l.locktype = 'advisory' AND l.classid = ${LOCK_CLASS} AND l.objid = ${lockId(target)}
         OR l.relation = ${tableOid(target)} AND l.mode NOT IN ('AccessShareLock', 'RowShareLock'))`,
  );
  return new Refusal({
    code: "target_locked",
    cause: `After ${seconds} s, ${displayName(target)} is still locked by ${rows.join(" and ") || "another session"}. Nothing was written.`,
    fix: "Run this again when it is done, or wait longer with --lock-timeout.",
    retryable: true,
  });
}
