import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findOnPath, freePort, unprivileged } from "./server.ts";

export const pgbouncerBin = findOnPath("pgbouncer", "/usr/sbin");

/** PgBouncer in transaction mode before one database. It hands each transaction the server connection idle longest. */
export async function startPgBouncer(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const folder = mkdtempSync(join(tmpdir(), "yore-pgbouncer-"));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const password = url.password && `password=${decodeURIComponent(url.password)}`;
  const config = `[databases]
${url.pathname.slice(1)} = host=${url.hostname} port=${url.port || 5432} user=${url.username} ${password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
`;
  writeFileSync(join(folder, "pgbouncer.ini"), config);
  const child = spawn(join(pgbouncerBin ?? "", "pgbouncer"), ["pgbouncer.ini"], { cwd: folder, ...unprivileged });
  await new Promise<void>((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (bytes) => {
      log += bytes;
      if (log.includes("process up")) resolve();
    });
    child.on("error", reject).on("close", () => reject(new Error(log)));
  });
  url.host = `127.0.0.1:${port}`;
  return {
    url: url.href,
    async stop() {
      child.kill("SIGKILL");
      await once(child, "close");
      rmSync(folder, { recursive: true });
    },
  };
}
