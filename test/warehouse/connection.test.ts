import { describe, expect, test } from "vitest";
import { queryRows } from "../../src/warehouse/query-rows.ts";
import type { Cell, Connection, Lane, Result } from "../../src/warehouse/warehouse.ts";
import { neverAborted, useDatabase } from "../support/database.ts";

const db = useDatabase();
const on = <T>(lane: Lane, work: (connection: Connection) => Promise<T>) => db.warehouse.use(lane, neverAborted, work);

async function* batchesOf(...batches: Cell[][][]) {
  yield* batches;
}

describe("statements", () => {
  test("values arrive as PostgreSQL's text", async () => {
    const sql = `SELECT 1.10 AS n, timestamp '2024-01-01 00:00:00.123456' AS t, '{9007199254740993}'::int8[] AS a,
      true AS b, $1::text AS none`;
    const result = await on("read", (connection) => connection.query(sql, [null]));
    expect(result.rows).toEqual([["1.10", "2024-01-01 00:00:00.123456", "{9007199254740993}", "t", null]]);
    expect(result.fields.filter((field) => field.numeric)).toEqual([{ name: "n", numeric: true }]);
  });

  test("a second statement is refused", async () => {
    await expect(on("read", (c) => c.query("SELECT 1; SELECT 2"))).rejects.toMatchObject({ sqlState: "42601" });
  });

  test("CREATE TABLE AS counts its rows", async () => {
    const result = await on("plan", (c) => c.query("CREATE TEMP TABLE counted AS SELECT generate_series(1, 7)"));
    expect(result.rowCount).toBe(7);
  });

  test("records are typed and keep their order", async () => {
    const sql =
      "WITH g AS (SELECT generate_series(1, $1::int) n) SELECT n, n > 2 big, ARRAY[n] a FROM g ORDER BY n DESC";
    expect(await on("browse", (c) => c.records(sql, ["3"]))).toEqual([
      { n: 3, big: true, a: [3] },
      { n: 2, big: false, a: [2] },
      { n: 1, big: false, a: [1] },
    ]);
  });

  test("an error shows its line, a caret, the SQLSTATE and the hint", async () => {
    const error = await on("read", (c) => c.query("SELECT '😀',\n  relnam FROM pg_class")).catch((thrown) => thrown);
    expect(error.message.split("\n").slice(0, 3)).toEqual([
      'column "relnam" does not exist (SQLSTATE 42703).',
      "LINE 2:   relnam FROM pg_class",
      "          ^",
    ]);
    expect(error.problems[0]).toMatchObject({ code: "sql_error", fix: expect.stringContaining("pg_class.relname") });
  });

  test("an error's excerpt hides a password", async () => {
    const sql = `ALTER ROLE nobody PASSWORD '${"hunter2".repeat(9)}' nonsense nonsense`;
    const error = await on("repl", (c) => c.query(sql)).catch((thrown) => thrown);
    expect(error.message).toContain("***' nonsense");
    expect(error.message).not.toContain("hunter");
  });

  test("notices reach the listener of this use alone", async () => {
    const heard: string[] = [];
    const raise = (c: Connection) => c.query("DO $$ BEGIN RAISE WARNING 'look out'; END $$");
    await on("repl", async (c) => {
      c.onNotice((text) => heard.push(text));
      await raise(c);
    });
    await on("repl", raise);
    expect(heard).toEqual(["WARNING: look out"]);
  });

  test("COPY through the client is refused, and the lane goes on", async () => {
    for (const sql of ["COPY pg_class TO STDOUT", "/* load */ copy t from stdin"]) {
      await expect(on("repl", (c) => c.stream(sql, () => {}))).rejects.toThrow("COPY cannot use STDIN");
    }
    expect((await on("repl", (c) => c.query("SELECT 1"))).rows).toEqual([["1"]]);
  });
});

describe("stream", () => {
  test.each([0, 1, 2000, 4500])("gives all of %i rows", async (count) => {
    const batches: Result[] = [];
    await on("read", (c) => c.stream(`SELECT generate_series(1, ${count}) AS n`, (batch) => void batches.push(batch)));
    expect(batches[0]?.fields).toEqual([{ name: "n", numeric: true }]);
    expect(batches.flatMap((batch) => batch.rows)).toEqual(Array.from({ length: count }, (_, i) => [`${i + 1}`]));
  });

  test("names the command and count of a statement that gives no rows", async () => {
    const batches: Result[] = [];
    for (const sql of ["CREATE TEMP TABLE streamed (n int)", "INSERT INTO streamed VALUES (1), (2)"]) {
      await on("repl", (c) => c.stream(sql, (batch) => void batches.push(batch)));
    }
    expect(batches).toEqual([
      { fields: [], rows: [], rowCount: 0, command: "CREATE" },
      { fields: [], rows: [], rowCount: 2, command: "INSERT" },
    ]);
  });

  test("a reader that throws stops it, and the transaction goes on", async () => {
    const rows = await on("read", (c) =>
      c.transaction(async () => {
        const reading = c.stream("SELECT generate_series(1, 9000)", () => Promise.reject(new Error("enough")));
        await expect(reading).rejects.toThrow("enough");
        return (await c.query("SELECT 1")).rows;
      }),
    );
    expect(rows).toEqual([["1"]]);
  });

  test("reports an error in a later batch, and one that comes only at commit", async () => {
    await db.exec("CREATE TABLE deferred (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    const run = (sql: string) => on("repl", (c) => c.stream(sql, () => {}));
    await expect(run("SELECT 1 / (3000 - generate_series(1, 4000))")).rejects.toMatchObject({ sqlState: "22012" });
    await expect(run("INSERT INTO deferred VALUES (1), (1)")).rejects.toMatchObject({ sqlState: "23505" });
    await expect(run("")).resolves.toBeUndefined();
  });
});

describe("load", () => {
  const table = { schema: "public", name: "Odd load" };

  test("keeps every character, and tells NULL from text", async () => {
    await db.exec(`CREATE TABLE "Odd load" (n int, "the text" text, short varchar(2), list int[])`);
    const texts = [null, "", "\\N", "NULL", "a\tb\nc\r\\", "\\.", '"{,}', "日本 😀"];
    const rows = texts.map((text, index) => [`${index}`, text, "{1,2}"]);
    await on("plan", (c) => c.load(table, ["n", "the text", "list"], batchesOf(rows.slice(0, 3), [], rows.slice(3))));
    expect(await db.rows(`SELECT n, "the text", list FROM "Odd load" ORDER BY n`)).toEqual(rows);
  });

  test("refuses a value that does not fit", async () => {
    const many = Array.from({ length: 50_000 }, () => ["ab"]);
    const loading = on("plan", (c) => c.load(table, ["short"], batchesOf([["abc"], ...many], many)));
    await expect(loading).rejects.toMatchObject({ sqlState: "22001" });
    expect((await on("plan", (c) => c.query("SELECT 1"))).rows).toEqual([["1"]]);
  });

  test("passes on the error of its batches", async () => {
    async function* broken() {
      yield [["ab"]];
      throw new Error("bad cell");
    }
    await expect(on("plan", (c) => c.transaction(() => c.load(table, ["short"], broken())))).rejects.toThrow(
      "bad cell",
    );
    expect(await db.rows(`SELECT count(short) FROM "Odd load"`)).toEqual([["0"]]);
  });
});

describe("transactions", () => {
  test("a savepoint rolls back only its own work", async () => {
    await db.exec("CREATE TABLE kept (n int)");
    await on("plan", (c) =>
      c.transaction(async () => {
        await c.savepoint(() => c.script("INSERT INTO kept VALUES (1)"));
        const failing = c.savepoint(async () => {
          await c.savepoint(() => c.script("INSERT INTO kept VALUES (2)"));
          await c.script("SELECT 1 / 0");
        });
        await expect(failing).rejects.toMatchObject({ sqlState: "22012" });
      }),
    );
    expect(await db.rows("SELECT n FROM kept")).toEqual([["1"]]);
  });

  test("a swallowed error does not pass for a commit", async () => {
    const swallowing = on("plan", (c) => c.transaction(() => c.script("SELECT 1 / 0").catch(() => {})));
    await expect(swallowing).rejects.toThrow("after a failed statement");
  });

  test("the REPL's transaction state is known after each statement", async () => {
    const states = [];
    for (const sql of ["BEGIN", "SELECT 1 / 0", "ROLLBACK"]) {
      await on("repl", (c) => c.query(sql)).catch(() => {});
      states.push(db.warehouse.replTransaction());
    }
    expect(states).toEqual(["open", "failed", "idle"]);
  });

  test("the REPL's settings stay its own", async () => {
    const readOnly = async (lane: Lane) => (await on(lane, (c) => c.query("SHOW transaction_read_only"))).rows[0]?.[0];
    await on("repl", (c) => c.query("SET default_transaction_read_only = on"));
    expect([await readOnly("plan"), await readOnly("repl")]).toEqual(["off", "on"]);
    await on("repl", (c) => c.query("RESET ALL"));
  });
});

describe("queryRows", () => {
  const sql = "SELECT generate_series(1, 5) AS n ORDER BY 1 DESC -- newest first";

  test("pages, counts and streams", async () => {
    const rows = queryRows({ lane: "browse", fields: (await on("browse", (c) => c.query(sql))).fields, sql });
    const streamed: Cell[][] = [];
    await rows.stream(db.context(), (batch) => void streamed.push(...batch));
    expect(rows.fields).toEqual([{ name: "n", numeric: true }]);
    expect(await rows.page(db.context(), 1, 2)).toEqual([["4"], ["3"]]);
    expect(await rows.count(db.context())).toBe(5);
    expect(streamed.flat()).toEqual(["5", "4", "3", "2", "1"]);
  });

  test("refuses rows that were staged in another session", async () => {
    const rows = queryRows({ lane: "plan", fields: [], sql, session: -1 });
    await expect(rows.count(db.context())).rejects.toMatchObject({ problems: [{ code: "connection_lost" }] });
  });
});
