/** A transaction whose client has died must not keep its locks, or the next run is shut out for hours. */
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** Half the time that the next run waits for a lock. */
const SILENCE_MS = 30_000;
const LIMIT_SILENCE = `SET LOCAL idle_in_transaction_session_timeout = ${SILENCE_MS}`;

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

/** For work that waits on the client's own input, such as a file on a slow share. The probes stay on. */
export async function allowingSilence<T>(db: Connection, { warehouse }: Access, work: () => Promise<T>): Promise<T> {
  if (warehouse.info.embedded) return work();
  await db.script("SET LOCAL idle_in_transaction_session_timeout TO DEFAULT");
  const result = await work();
  await db.script(LIMIT_SILENCE);
  return result;
}
