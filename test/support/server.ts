import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

export interface ServerOptions {
  /** Lines of postgresql.conf. */
  settings?: Record<string, string>;
  /** Replaces pg_hba.conf, which otherwise trusts everyone. */
  hba?: string;
  /** Files for the data folder, such as server.key. */
  files?: Record<string, string | Buffer>;
  standbyOf?: TestServer;
}

export interface TestServer {
  url: string;
  port: number;
  /** Holds its socket. */
  folder: string;
  /** `immediate` is a crash. */
  restart(mode?: "fast" | "immediate"): Promise<void>;
  stop(): Promise<void>;
}

export function findOnPath(program: string, ...more: string[]) {
  return [...(process.env.PATH ?? "").split(delimiter), ...more].find((folder) => existsSync(join(folder, program)));
}

function findPostgres() {
  const chosen = process.env.YORE_TEST_PG_BIN;
  if (chosen) return chosen === "none" ? undefined : chosen;
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folder = findOnPath("initdb", ...versions.map((version) => join(debian, version, "bin")));
  return folder && dirname(realpathSync(join(folder, "initdb")));
}

/** The folder of PostgreSQL's programs. Without it no test can start a server of its own. */
export const postgresBin = findPostgres();

const idOfNobody = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));

/** PostgreSQL and PgBouncer refuse to run as root. */
export const unprivileged = process.getuid?.() === 0 ? { uid: idOfNobody("-u"), gid: idOfNobody("-g") } : undefined;

function handOver(path: string) {
  if (unprivileged) chownSync(path, unprivileged.uid, unprivileged.gid);
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** A private PostgreSQL on the loopback address, with the superuser `postgres`. */
export async function startServer({ settings, hba, files, standbyOf }: ServerOptions = {}): Promise<TestServer> {
  const folder = mkdtempSync(join(tmpdir(), "yore-pg-"));
  handOver(folder);
  const data = join(folder, "data");
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(postgresBin ?? "", program), ["-D", data, ...args], { cwd: folder, ...unprivileged });
  const control = (...args: string[]) => run("pg_ctl", "-w", "-l", join(folder, "log"), ...args);

  if (standbyOf) await run("pg_basebackup", "-d", standbyOf.url, "-R", "--checkpoint=fast", "--no-sync");
  else await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  const port = await freePort();
  const all = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder,
    fsync: "off",
    timezone: "UTC",
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, "postgresql.conf"), lines.join(""));
  for (const [name, content] of Object.entries({ ...files, ...(hba && { "pg_hba.conf": hba }) })) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    handOver(join(data, name));
  }
  await control("start");

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    folder,
    async restart(mode = "fast") {
      await control("-m", mode, "restart");
    },
    async stop() {
      if (!existsSync(folder)) return;
      await control("-m", "immediate", "stop");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
