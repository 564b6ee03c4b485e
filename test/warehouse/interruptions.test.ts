import { describe, expect, onTestFinished, test, vi } from "vitest";
import { networkServer } from "../../src/warehouse/connect/network-server.ts";
import { resolveSettings } from "../../src/warehouse/connect/settings.ts";
import { LaneConnection } from "../../src/warehouse/lanes/lane-connection.ts";
import type { Lane, Warehouse } from "../../src/warehouse/warehouse.ts";
import { neverAborted, postgresBin, realServer, startServer, useDatabase } from "../support/database.ts";
import { pgbouncerBin, startPgBouncer } from "../support/pgbouncer.ts";
import { startProxy } from "../support/proxy.ts";

const db = useDatabase();
const refusal = (code: string) => ({ problems: [{ code }] });
const ENDLESS = "SELECT pg_sleep(1000)";

async function value(warehouse: Warehouse, lane: Lane, sql: string, signal = neverAborted) {
  return (await warehouse.use(lane, signal, (connection) => connection.query(sql))).rows[0]?.[0];
}

const sleepers = () =>
  db.rows("SELECT 1 FROM pg_stat_activity WHERE datname = $1 AND wait_event = 'PgSleep'", [db.name]);

/** Resolves once the server is running the statement. */
async function startEndless(warehouse: Warehouse, lane: Lane) {
  const stop = new AbortController();
  const outcome = value(warehouse, lane, ENDLESS, stop.signal).catch((error) => error);
  await expect.poll(sleepers).toHaveLength(1);
  return { outcome, abort: () => stop.abort() };
}

async function throughProxy() {
  const proxy = await startProxy(db.url);
  onTestFinished(proxy.stop);
  return { proxy, warehouse: await db.connect(proxy.url) };
}

describe.skipIf(!realServer)("cancel", () => {
  test("stops the statement on the server, and keeps the session", async () => {
    const pid = await value(db.warehouse, "plan", "SELECT pg_backend_pid()");
    const { outcome, abort } = await startEndless(db.warehouse, "plan");
    expect(await value(db.warehouse, "browse", "SELECT 1")).toBe("1");
    abort();
    expect(await outcome).toMatchObject(refusal("cancelled"));
    expect(await sleepers()).toEqual([]);
    expect(await value(db.warehouse, "plan", "SELECT pg_backend_pid()")).toBe(pid);
  });

  test("never misses its statement or hits the next one", async () => {
    for (let round = 0; round < 20; round++) {
      const stop = new AbortController();
      const running = value(db.warehouse, "read", round % 4 ? "SELECT 1" : ENDLESS, stop.signal).catch(() => "1");
      const next = value(db.warehouse, "read", "SELECT count(*) FROM generate_series(1, 20000)");
      setImmediate(() => stop.abort());
      expect([await running, await next]).toEqual(["1", "20000"]);
    }
  });

  test("of work that waits its turn leaves the running statement alone", async () => {
    const { outcome, abort } = await startEndless(db.warehouse, "read");
    const stop = new AbortController();
    const waiting = value(db.warehouse, "read", "SELECT 1", stop.signal);
    stop.abort();
    await expect(waiting).rejects.toMatchObject(refusal("cancelled"));
    expect(await sleepers()).toHaveLength(1);
    abort();
    await outcome;
  });

  test("between statements rolls the transaction back", async () => {
    const stop = new AbortController();
    const writing = db.warehouse.use("plan", stop.signal, (c) =>
      c.transaction(() => c.script("CREATE TABLE never ()").then(() => stop.abort())),
    );
    await expect(writing).rejects.toMatchObject(refusal("cancelled"));
    expect(await db.rows("SELECT to_regclass('never')")).toEqual([[null]]);
  });

  test("comes with closing the warehouse", async () => {
    const warehouse = await db.connect();
    const { outcome } = await startEndless(warehouse, "read");
    await warehouse.close();
    expect(await outcome).toMatchObject(refusal("cancelled"));
    expect(await sleepers()).toEqual([]);
  });

  test.skipIf(!pgbouncerBin)("works through PgBouncer, where browsing leaves no setting behind", async () => {
    const pooler = await startPgBouncer(db.url);
    onTestFinished(pooler.stop);
    const warehouse = await db.connect(pooler.url);
    expect(await value(warehouse, "browse", "SHOW statement_timeout")).toBe("30s");
    expect(await value(warehouse, "plan", "SHOW statement_timeout")).toBe("0");
    const { outcome, abort } = await startEndless(warehouse, "plan");
    abort();
    expect(await outcome).toMatchObject(refusal("cancelled"));
    expect(await sleepers()).toEqual([]);
  });
});

test("a lane's timeout says what to do instead", async () => {
  const link = await networkServer(resolveSettings(db.url, {})).open(neverAborted);
  onTestFinished(() => link.close());
  const reading = new LaneConnection(link, neverAborted, { timeoutSeconds: 0.1, canCopy: true }).query(ENDLESS);
  await expect(reading).rejects.toMatchObject({
    problems: [{ code: "statement_timeout", fix: expect.stringContaining("Browsing waits 0.1 s at most") }],
  });
});

describe.skipIf(!realServer)("a lost connection", () => {
  test("fails its statement, and the lane comes back as a new session", async () => {
    const session = () => db.warehouse.use("plan", neverAborted, async (c) => c.session);
    const before = await session();
    const ending = value(db.warehouse, "plan", "SELECT pg_terminate_backend(pg_backend_pid())");
    await expect(ending).rejects.toMatchObject({ problems: [{ code: "connection_lost", retryable: true }] });
    expect(await session()).not.toBe(before);
  });

  test.each([
    ["drop", "0"],
    ["drop-answer", "1"],
  ] as const)("at COMMIT (%s) is reported as unknown", async (fault, written) => {
    const { proxy, warehouse } = await throughProxy();
    const table = `${await db.schema()}.t`;
    await db.exec(`CREATE TABLE ${table} ()`);
    proxy.onSend = (sent) => (sent.includes("COMMIT\0") ? fault : undefined);
    const writing = warehouse.use("plan", neverAborted, (c) =>
      c.transaction(() => c.script(`INSERT INTO ${table} DEFAULT VALUES`)),
    );
    await expect(writing).rejects.toMatchObject(refusal("commit_unknown"));
    expect(await db.rows(`SELECT count(*) FROM ${table}`)).toEqual([[written]]);
  });

  test("ends a bulk load and a stream", async () => {
    const { proxy, warehouse } = await throughProxy();
    await db.exec("CREATE TABLE bulk (t text)");
    proxy.onSend = (sent) => (sent.includes("xxxx") ? "drop" : undefined);
    async function* endless() {
      for (;;) yield Array.from({ length: 5000 }, () => ["x".repeat(1000)]);
    }
    const loading = warehouse.use("plan", neverAborted, (c) =>
      c.load({ schema: "public", name: "bulk" }, ["t"], endless()),
    );
    await expect(loading).rejects.toMatchObject(refusal("connection_lost"));
    const reading = warehouse.use("read", neverAborted, (c) =>
      c.stream("SELECT generate_series(1, 1e6)", proxy.dropAll),
    );
    await expect(reading).rejects.toMatchObject(refusal("connection_lost"));
  });

  test("is told to a REPL in a transaction, whose next statement does not run", async () => {
    const { proxy, warehouse } = await throughProxy();
    await value(warehouse, "repl", "BEGIN");
    proxy.dropAll();
    await expect.poll(() => warehouse.replTransaction()).toBe("idle");
    await expect(value(warehouse, "repl", "SELECT 1")).rejects.toMatchObject(refusal("connection_lost"));
    expect(await value(warehouse, "repl", "SELECT 1")).toBe("1");
  });

  test("that is half open is given up after a cancel", async () => {
    const { proxy, warehouse } = await throughProxy();
    const stop = new AbortController();
    proxy.onSend = () => {
      stop.abort();
      return "freeze";
    };
    await expect(value(warehouse, "plan", "SELECT 1", stop.signal)).rejects.toMatchObject(refusal("cancelled"));
    proxy.onSend = undefined;
    expect(await value(warehouse, "plan", "SELECT 2")).toBe("2");
  });

  test("that went half open while idle is replaced before it is used", async () => {
    const { proxy, warehouse } = await throughProxy();
    proxy.freezeAll();
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(await value(warehouse, "plan", "SELECT 2")).toBe("2");
  });

  test.skipIf(!postgresBin)("comes back after the server restarts", async () => {
    const server = await startServer();
    onTestFinished(server.stop);
    const warehouse = await db.connect(server.url);
    await server.restart("immediate");
    expect(await value(warehouse, "browse", "SELECT 1")).toBe("1");
  });
});
