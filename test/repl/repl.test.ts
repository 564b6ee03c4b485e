import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { openSessionStore } from "../../sessions/store.ts";
import type { Context } from "../../src/commands/context.ts";
import { plain } from "../../src/format/style.ts";
import { Repl } from "../../src/repl/repl.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";

const db = useDatabase();
const store = openSessionStore({ kind: "repl", warn() {} });
let repl: Repl;

async function run(text: string, overrides?: Partial<Context>, onText = () => {}) {
  let printed = "";
  const print = (piece: string) => {
    printed += piece;
    onText();
  };
  const output = { write: print, note: print, width: 80, terminal: true, style: plain };
  return { ...(await repl.run(db.context(overrides), text, output)), printed };
}

const count = async () => (await db.rows("SELECT count(*) FROM t"))[0]?.[0];
const prompt = () => repl.prompt(db.warehouse).replace(db.warehouse.info.database, "db");

beforeEach(async () => {
  repl = new Repl({ store });
  await run("ROLLBACK; RESET ALL;");
  await db.exec("DROP TABLE IF EXISTS t, h; CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
});

test.each([
  "DELETE FROM t;",
  "WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone;",
  "SET default_transaction_read_only = off; DELETE FROM t;",
  "RESET ALL; DELETE FROM t;",
  "SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE; DELETE FROM t;",
  "BEGIN READ WRITE; DELETE FROM t;",
  "BEGIN; SET TRANSACTION READ WRITE; DELETE FROM t;",
  "BEGIN; COMMIT AND CHAIN; DELETE FROM t;",
  "BEGIN; SAVEPOINT s; SELECT 1; ROLLBACK TO s; DELETE FROM t;",
  "BEGIN; RESET transaction_read_only; DELETE FROM t;",
  "DO $$ BEGIN RESET transaction_read_only; DELETE FROM t; END $$;",
  "BEGIN; DO $$ BEGIN RESET transaction_read_only; DELETE FROM t; END $$;",
  "DO $$ BEGIN COMMIT; DELETE FROM t; END $$;",
])("while read-only, %s writes nothing", async (sql) => {
  expect((await run(sql)).ok).toBe(false);
  await run("COMMIT;");
  expect(await count()).toBe("1");
});

test("a read-only REPL keeps its settings, and leaves the other lanes free to write", async () => {
  expect(
    (await run("SET application_name = 'mine'; BEGIN; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; END;")).ok,
  ).toBe(true);
  await db.warehouse.use("plan", neverAborted, (lane) => lane.query("INSERT INTO t VALUES (2)"));
  expect((await run("SHOW application_name;")).printed).toContain("mine");
  expect((await run("DELETE FROM t;")).printed).toContain("type \\write on");
});

test.runIf(realServer)("it is still read-only after a reconnect", async () => {
  const pid = /\d{2,}/.exec((await run("SELECT pg_backend_pid();")).printed)?.[0];
  await db.rows(`SELECT pg_terminate_backend(${pid}, 5000)`);
  await run("SELECT 1;");
  expect((await run("DELETE FROM t;")).printed).toContain("read-only transaction");
  expect(await count()).toBe("1");
});

test("the prompt shows write mode and the transaction, which \\write cannot change", async () => {
  const prompts = [prompt()];
  for (const text of [
    "\\write on",
    "BEGIN; DELETE FROM t;",
    "\\write off",
    "SELECT 1/0;",
    "ROLLBACK;",
    "\\write off",
  ]) {
    await run(text);
    prompts.push(prompt());
  }
  const writing = ["db [write]> ", "db [write] *tx> ", "db [write] *tx> ", "db [write] !tx> ", "db [write]> "];
  expect([prompts, await count()]).toEqual([["db> ", ...writing, "db> "], "1"]);
});

test("statements run up to the first error, and say what they did", async () => {
  const { ok, printed } = await run(
    "\\write on\nINSERT INTO t VALUES (2), (3); VACUUM t; DROP TABLE IF EXISTS x; SELEC; DELETE FROM t;",
  );
  expect(printed).toMatch(/INSERT 2\nVACUUM\nNOTICE: .*skipping\nDROP TABLE\n✗ syntax error/);
  expect([ok, await count()]).toEqual([false, "3"]);
});

test("a huge result is cut short, but a write is carried out whole", async () => {
  const endless = await run("\\limit 3\nSELECT generate_series(1, 1000000000000);");
  expect(endless.printed).toMatch(/ 3\n\(the first 3 rows; there are more\)\n$/);
  const write = await run("\\write on\nINSERT INTO t SELECT generate_series(2, 5000) RETURNING id;");
  expect([write.printed, await count()]).toEqual([expect.stringContaining("of 4,999 rows)\nINSERT 4999"), "5000"]);
});

test("a write that is cancelled while its rows arrive is rolled back", async () => {
  await run("\\write on");
  const controller = new AbortController();
  const sql = "INSERT INTO t SELECT generate_series(2, 5000) RETURNING id;";
  expect((await run(sql, { signal: controller.signal }, () => controller.abort())).printed).toContain("Cancelled");
  expect(await count()).toBe("1");
});

test("\\apply shows the plan and asks, and neither it nor \\undo runs in an open transaction", async () => {
  const path = join(process.env.YORE_HOME as string, "t.yaml");
  writeFileSync(path, "source: t\ntarget: h\n");
  expect(await run(`\\apply '${path}'`, { confirm: async () => false })).toMatchObject({
    ok: false,
    printed: expect.stringContaining("+ 1 new"),
  });
  expect((await run(`\\apply '${path}'`)).printed).toContain("Run 1 applied");
  await run("\\write on\nBEGIN; LOCK TABLE t, h;");
  for (const command of ["apply", "undo"]) {
    const { ok, printed } = await run(`\\${command} '${path}'`);
    expect([ok, printed]).toEqual([false, expect.stringContaining("open transaction")]);
  }
});

test("psql's commands work, and an unknown one gets the nearest", async () => {
  expect((await run("\\d t")).printed).toContain("Primary key (id)");
  expect((await run("\\dt t*;")).printed).toContain("public.t");
  expect((await run("\\x\nSELECT 1 AS a \\g")).printed).toContain("a │ 1");
  expect((await run("\\e")).edit).toBe("SELECT 1 AS a;");
  expect((await run("\\?")).printed).toContain("\\timeline <def> [key...]");
  expect((await run("\\timelin")).printed).toContain("Did you mean \\timeline?");
  expect(await run("\\write on\nDELETE FROM t \\q")).toMatchObject({ quit: true });
  expect([await count(), store.history(1)]).toEqual(["1", ["\\write on\nDELETE FROM t \\q"]]);
});

test("\\d and completion follow the search_path that SQL set, and a definition does not", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.t (code text PRIMARY KEY, colour text)`);
  const offered = async () =>
    (await repl.complete(db.context(), "SELECT  FROM t", 7)).candidates.map(({ text }) => text);
  expect(await offered()).toEqual(["id"]);
  await run(`SET search_path = ${s};`);
  expect(await offered()).toEqual(["code", "colour"]);
  expect((await run("\\d t")).printed).toContain("Primary key (code)");

  const path = join(process.env.YORE_HOME as string, "plain.yaml");
  writeFileSync(path, "source: t\ntarget: plain_history\n");
  expect((await run(`\\plan '${path}'`)).printed).toContain("public.t → public.plain_history");
});
