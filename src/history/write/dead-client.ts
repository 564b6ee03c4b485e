/** A transaction whose client has died must not keep its locks, or the next run is shut out for hours. */
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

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
