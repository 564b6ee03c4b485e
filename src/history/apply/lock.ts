import { createHash } from "node:crypto";
import type { ErrorCode } from "../../error-codes.ts";
import { Refusal } from "../../refusal.ts";
import { familySql } from "../../warehouse/catalog/family.ts";
import { displayName, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** "yore" as a number: the first half of each of its advisory locks. */
const LOCK_CLASS = 0x796f7265;

/** The most that the server's setting holds. */
const LONGEST_WAIT_MS = 2 ** 31 - 1;

const IN_THIS_DATABASE = "l.database = (SELECT oid FROM pg_database WHERE datname = current_database())";

export const DEFAULT_LOCK_TIMEOUT = 60;
export const SET_UP_LOCK_SQL = `SELECT pg_advisory_xact_lock(${LOCK_CLASS}, 0)`;

function lockId(target: TableName): number {
  return (createHash("sha256").update(qualified(target)).digest().readUInt32BE() >>> 1) | 1;
}

function tableOid(target: TableName): string {
  return `SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = ${literal(target.schema)} AND c.relname = ${literal(target.name)} AND c.relkind IN ('r', 'p')`;
}

/**
 * Makes runs on one target take turns until their transactions end, also where it does not exist yet. `seconds` also
 * bounds every later wait for a lock in this transaction.
 */
export async function lockRuns(db: Connection, access: Access, target: TableName, seconds: number): Promise<void> {
  access.progress(`Locking ${displayName(target)}`);
  await db.script(
    `SET LOCAL lock_timeout = ${Math.min(Math.max(1, Math.round(seconds * 1000)), LONGEST_WAIT_MS)};
     SELECT pg_advisory_xact_lock(${LOCK_CLASS}, ${lockId(target)})`,
  );
}

/**
 * Keeps other writers off the target; readers go on. To wait for autovacuum is to cancel it, so with `spareVacuum`
 * this gives false, and takes no lock, where only such upkeep is in the way.
 */
export async function lockTable(db: Connection, target: TableName, spareVacuum: boolean): Promise<boolean> {
  // A role that may not write is told so by the plan, with all else that it lacks.
  const writable = `${tableOid(target)} AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE')`;
  const { exists, vacuumed } = await db.one<{ exists: boolean; vacuumed: boolean | null }>(
    `${familySql(writable)} SELECT EXISTS (TABLE family) AS exists, bool_and(mode = 'ShareUpdateExclusiveLock') AS vacuumed
     FROM pg_locks l WHERE relation IN (TABLE family) AND mode NOT IN ('AccessShareLock', 'RowShareLock') AND ${IN_THIS_DATABASE}`,
  );
  if (spareVacuum && vacuumed) return false;
  if (exists) await db.query(`LOCK TABLE ${qualified(target)} IN SHARE ROW EXCLUSIVE MODE`);
  return true;
}

/** After `lockRuns` or `lockTable` has waited in vain. */
export async function targetLocked(db: Connection, target: TableName, seconds: number): Promise<Refusal> {
  const writers = `l.classid = ${LOCK_CLASS} AND l.objid = ${lockId(target)}
    OR of_target AND l.mode NOT IN ('AccessShareLock', 'RowShareLock')`;
  const cause = `${displayName(target)} is still locked by ${await holders(db, target, writers)}`;
  return gaveUp("target_locked", seconds, cause);
}

/** After a later wait: for a locked source or row, for readers before a column is added, or for another first run. */
export async function heldUp(db: Connection, target: TableName, seconds: number): Promise<Refusal> {
  const inTheWay = `of_target OR l.classid = ${LOCK_CLASS} AND l.objid = 0
    OR l.mode = 'AccessExclusiveLock' AND l.relation IN (SELECT oid FROM pg_class WHERE relpersistence <> 't')`;
  const cause = `the run still waits for a lock. In its way may be ${await holders(db, target, inTheWay)}`;
  return gaveUp("lock_timeout", seconds, cause);
}

async function holders(db: Connection, target: TableName, condition: string): Promise<string> {
  const { rows } = await db.query(
    `${familySql(tableOid(target))}
     SELECT DISTINCT concat(coalesce('process ' || l.pid, 'a prepared transaction'), ' of ' || a.usename,
       ' (' || nullif(a.application_name, '') || ')',
       ', in a transaction for ' || date_trunc('second', statement_timestamp() - a.xact_start))
     FROM (SELECT *, relation IN (TABLE family) AS of_target FROM pg_locks) l LEFT JOIN pg_stat_activity a USING (pid)
     WHERE l.granted AND l.pid IS DISTINCT FROM pg_backend_pid()
       AND ${IN_THIS_DATABASE} AND (${condition})`,
  );
  return rows.join(" and ") || "another session";
}

function gaveUp(code: ErrorCode, seconds: number, cause: string): Refusal {
  return new Refusal({
    code,
    cause: `After ${seconds} s, ${cause}. Nothing was written.`,
    fix: "Run this again when it is done, or wait longer with --lock-timeout.",
    retryable: true,
  });
}

/** A transaction whose client has died must not keep its locks, or the next run is shut out for hours. */

/** Half the time that the next run waits for a lock. */
const SILENCE_MS = 30_000;

/** A stricter limit stays. A slow upload is safe: a session does not count as idle during a COPY. */
const LIMIT_SILENCE = `SELECT set_config('idle_in_transaction_session_timeout', '${SILENCE_MS}', true)
  WHERE current_setting('idle_in_transaction_session_timeout')::interval NOT BETWEEN '1 ms' AND '${SILENCE_MS} ms'`;

/** These find a vanished host also in the middle of a message, when the session does not count as idle. */
const PROBES = [
  "tcp_keepalives_idle = 10",
  "tcp_keepalives_interval = 5",
  "tcp_keepalives_count = 4",
  `tcp_user_timeout = ${SILENCE_MS}`,
].map((setting) => `SET LOCAL ${setting}`);

/** Has the server end this transaction, and any statement in it, soon after the client is gone. */
export async function endWithClient(db: Connection, { warehouse }: Access): Promise<void> {
  if (warehouse.info.embedded) return;
  await db.script([LIMIT_SILENCE, ...PROBES].join("; "));
  try {
    await db.savepoint(() => db.script("SET LOCAL client_connection_check_interval = 1000"));
  } catch (error) {
    // A server on Windows cannot watch the socket during a statement, and rejects the setting.
    if (!(error instanceof SqlError)) throw error;
  }
}
