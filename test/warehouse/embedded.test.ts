import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { yoreHome } from "../../src/text/home.ts";
import type { Connection, Lane, Warehouse } from "../../src/warehouse/warehouse.ts";
import { neverAborted, openEmbedded } from "../support/database.ts";

const folder = join(yoreHome(), "embedded");
let warehouse: Warehouse;
const on = <T>(lane: Lane, work: (db: Connection) => Promise<T>) => warehouse.use(lane, neverAborted, work);
const rows = async (lane: Lane, sql: string) => (await on(lane, (db) => db.query(sql))).rows;
const refusal = (code: string) => ({ problems: [{ code }] });

beforeAll(async () => {
  // What a first start leaves when it is killed.
  mkdirSync(join(folder, "data"), { recursive: true });
  writeFileSync(join(folder, "data", "PG_VERSION"), "19");
  warehouse = await openEmbedded(folder);
  await on("plan", (db) => db.script("CREATE TABLE kept (n int); INSERT INTO kept VALUES (1)"));
});
afterAll(() => warehouse.close());

test("has pgcrypto and citext", async () => {
  await on("plan", (db) => db.script("CREATE EXTENSION pgcrypto; CREATE EXTENSION citext"));
  expect(await rows("read", "SELECT encode(digest('abc', 'sha1'), 'hex'), 'a'::citext = 'A'")).toEqual([
    ["a9993e364706816aba3e25717850c26c9cd0d89d", "t"],
  ]);
});

test("the folder's format names the server's major version", () => {
  expect(readFileSync(join(folder, "format"), "utf8")).toBe(
    `1 postgresql-${(warehouse.info.serverVersion / 10000) | 0}\n`,
  );
});

test("loads without COPY, and cuts no value", async () => {
  await on("plan", (db) => db.script("CREATE TABLE loaded (code char(2), list int[])"));
  const load = (...batch: (string | null)[][]) =>
    on("plan", (db) =>
      db.load(
        { schema: "public", name: "loaded" },
        ["code", "list"],
        (async function* () {
          yield batch;
        })(),
      ),
    );
  await load(['"\\', "{1,2}"], [null, null]);
  await expect(load(["abc", null])).rejects.toMatchObject({ sqlState: "22001" });
  expect(await rows("read", "TABLE loaded")).toEqual([
    ['"\\', "{1,2}"],
    [null, null],
  ]);
});

test("lanes take turns in the one session", async () => {
  const failing = on("plan", (db) =>
    db.transaction(async () => {
      await db.script("INSERT INTO kept VALUES (2)");
      await db.query("SELECT 1 / 0");
    }),
  );
  const reading = rows("browse", "TABLE kept");
  await expect(failing).rejects.toMatchObject({ sqlState: "22012" });
  expect(await reading).toEqual([["1"]]);
});

test("other lanes leave the REPL's transaction and settings alone", async () => {
  for (const sql of ["SET search_path = nowhere", "BEGIN", "DELETE FROM public.kept"]) await rows("repl", sql);
  await expect(rows("browse", "TABLE kept")).rejects.toMatchObject(refusal("open_transaction"));
  expect(warehouse.replTransaction()).toBe("open");
  await rows("repl", "ROLLBACK");
  expect(await rows("browse", "TABLE kept")).toEqual([["1"]]);
  expect(await rows("repl", "SHOW search_path")).toEqual([["nowhere"]]);
});

test("a cancel keeps the session if the statement is short", async () => {
  const stop = new AbortController();
  const session = await on("plan", async (db) => db.session);
  const reading = warehouse.use("browse", stop.signal, async (db) => {
    setImmediate(() => stop.abort());
    for (;;) await db.query("SELECT 1");
  });
  await expect(reading).rejects.toMatchObject(refusal("cancelled"));
  expect(await on("plan", async (db) => db.session)).toBe(session);
});

test("a cancel of a long statement restarts the server, which keeps only what was committed", async () => {
  const stop = new AbortController();
  const writing = warehouse.use("plan", stop.signal, (db) =>
    db.transaction(async () => {
      await db.script("INSERT INTO kept VALUES (3)");
      setImmediate(() => stop.abort());
      await db.script("DO $$ BEGIN LOOP END LOOP; END $$");
    }),
  );
  await expect(writing).rejects.toMatchObject(refusal("cancelled"));
  expect(await rows("browse", "TABLE kept")).toEqual([["1"]]);
});

test("a folder of another format is refused until it is reset, and an open one cannot be reset", async () => {
  await expect(async () => openEmbedded(folder, true)).rejects.toMatchObject(refusal("demo_in_use"));
  await warehouse.close();
  writeFileSync(join(folder, "format"), "2 postgresql-20\n");
  await expect(openEmbedded(folder)).rejects.toMatchObject(refusal("demo_format"));
  warehouse = await openEmbedded(folder, true);
  expect(await rows("browse", "SELECT to_regclass('kept')")).toEqual([[null]]);
});
