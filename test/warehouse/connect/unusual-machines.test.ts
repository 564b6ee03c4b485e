import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import dns from "node:dns";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { yoreHome } from "../../../src/text/home.ts";
import { findPassword } from "../../../src/warehouse/connect/password.ts";
import { resolveSettings } from "../../../src/warehouse/connect/settings.ts";
import { encryptionsToTry } from "../../../src/warehouse/connect/tls-options.ts";
import { execAt, postgresBin, startServer, useDatabase } from "../../support/database.ts";

vi.mock("node:os", { spy: true });
afterEach(() => {
  vi.restoreAllMocks();
  vi.resetAllMocks();
  vi.unstubAllEnvs();
});

const db = useDatabase();

// While its queue is full, the first address lets a caller wait. The second hangs up.
const SLOW_PROXY = `
  const { connect, createServer } = require("node:net");
  const { parentPort, workerData } = require("node:worker_threads");
  const slow = createServer((client) => client.on("error", () => {}).pipe(connect(workerData).on("error", () => {})).pipe(client));
  slow.listen({ host: "127.0.0.1", port: 0, backlog: 1 }, () =>
    createServer((client) => client.destroy()).listen(slow.address().port, "127.0.0.2", () => {
      parentPort.postMessage(slow.address().port);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
    }));`;

test.runIf(process.platform === "linux")("a host's first address may be slow to answer", async () => {
  const url = new URL(db.url);
  const proxy = new Worker(SLOW_PROXY, { eval: true, workerData: { host: url.hostname, port: url.port } });
  const [port] = await once(proxy, "message");
  const queued = [1, 2].map(() => connect(port, "127.0.0.1").on("error", () => {}));
  onTestFinished(async () => {
    for (const socket of queued) socket.destroy();
    await proxy.terminate();
  });
  await Promise.all(queued.map((socket) => once(socket, "connect")));
  const addresses = ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 }));
  vi.spyOn(dns, "lookup").mockImplementation((_host, _options, done) => process.nextTick(done, null, addresses));
  Object.assign(url, { hostname: "two.invalid", port, search: "sslmode=disable" });
  expect((await db.connect(url.href)).info.database).toBe(db.name);
});

test.runIf(postgresBin)("a password may be hashed with any number of rounds", async () => {
  const [salt, rounds] = [randomBytes(16), 100_001];
  const salted = pbkdf2Sync("hush", salt, rounds, 32, "sha256");
  const key = (name: string) => createHmac("sha256", salted).update(name).digest();
  const stored = createHash("sha256").update(key("Client Key")).digest("base64");
  const secret = `SCRAM-SHA-256$${rounds}:${salt.toString("base64")}$${stored}:${key("Server Key").toString("base64")}`;
  const server = await startServer({ hba: "host all postgres all trust\nhost all all all scram-sha-256" });
  onTestFinished(() => server.stop());
  await execAt(server.url, `CREATE ROLE slow LOGIN PASSWORD '${secret}'`);
  expect((await db.connect(server.url.replace("postgres@", "slow:hush@"))).info.user).toBe("slow");
});

test("a user id with no home and no name needs only to name a user", () => {
  for (const lookUp of [homedir, userInfo]) {
    vi.mocked(lookUp).mockImplementation(() => {
      throw new Error("ENOENT");
    });
  }
  vi.stubEnv("YORE_HOME", "");
  expect(yoreHome()).toContain("yore");
  expect(resolveSettings("postgres://analyst@localhost/dwh", {}).user).toBe("analyst");
  expect(() => resolveSettings("dwh", {})).toThrow("Name one in --db or PGUSER");
});

test("on Windows, libpq's files are under APPDATA", async () => {
  const APPDATA = mkdtempSync(join(tmpdir(), "yore-appdata-"));
  onTestFinished(() => rmSync(APPDATA, { recursive: true }));
  mkdirSync(join(APPDATA, "postgresql"));
  const files = { ".pg_service.conf": "[dwh]\nuser=analyst", "pgpass.conf": "*:*:*:analyst:hush", "root.crt": "root" };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(APPDATA, "postgresql", name), text);
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const settings = resolveSettings("service=dwh", { APPDATA });
  expect(await findPassword(settings, settings.endpoints[0])).toBe("hush");
  expect(String(encryptionsToTry(settings, settings.endpoints[0])[0].ca)).toBe("root");
});
