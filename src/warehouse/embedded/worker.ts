/** Runs PGlite in a thread of its own. Each message in is bytes of PostgreSQL's protocol, or null to shut down. */
import { on } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { citext } from "@electric-sql/pglite/contrib/citext";
import { pgcrypto } from "@electric-sql/pglite/contrib/pgcrypto";

const port = parentPort as MessagePort;
const server = await PGlite.create({
  dataDir: workerData,
  extensions: { citext, pgcrypto },
  startParams: [...PGlite.defaultStartParams, "-c", "shared_buffers=32MB"],
});

for await (const [bytes] of on(port, "message")) {
  if (bytes === null) break;
  // A copy, since PGlite answers with a view of a buffer that it uses again.
  const answer = (await server.execProtocolRaw(bytes)).slice();
  port.postMessage(answer, [answer.buffer]);
}
await server.close();
process.exit();
