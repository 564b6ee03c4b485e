import { setTimeout as delay } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { openRemote } from "../../../src/source/remote/open-remote.ts";
import { neverAborted, realServer, useDatabase } from "../../support/database.ts";
import { readSource } from "../read-source.ts";

const here = useDatabase();
const there = useDatabase();

/** As a role that may only read, so that nothing can be created there. */
let reader: { name: string; url: string };
const read = (options: object, request = {}, url = reader.url, rows = true) =>
  readSource(here.warehouse, options, request, (db, definition, given) =>
    openRemote(db, url, definition, given, rows).then((source) => source ?? { skipped: true, columns: [] }),
  );

async function untilRunning(condition: string) {
  const running = `SELECT pid FROM pg_stat_activity WHERE usename = '${reader.name}' AND ${condition}`;
  for (;;) {
    const [[pid] = []] = await there.rows(running);
    if (pid) return pid;
    await delay(10);
  }
}

describe.skipIf(!realServer)("a source in another database", () => {
  beforeAll(async () => {
    const role = await there.role("remote");
    process.env.PGPASSWORD = role.name;
    reader = { name: role.name, url: role.url.replace(`:${role.name}@`, "@") };
    await there.exec(`REVOKE TEMP ON DATABASE ${there.name} FROM PUBLIC;
      ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ${reader.name};
      ALTER ROLE ${reader.name} SET DateStyle = 'SQL, DMY'; ALTER ROLE ${reader.name} SET extra_float_digits = -5;
      ALTER ROLE ${reader.name} SET IntervalStyle = sql_standard;
      CREATE TABLE item (id int PRIMARY KEY, code text NOT NULL, day date);
      INSERT INTO item SELECT n, chr(96 + n), current_date - n FROM generate_series(1, 4) n`);
    return () => delete process.env.PGPASSWORD;
  });

  test("a table arrives with its keys, and its own types as plain ones", async () => {
    await there.exec(`CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN cents AS numeric(6,2); CREATE TYPE pair AS (a int, b text);
      CREATE TABLE typed (id int PRIMARY KEY, m mood, ms mood[], c cents, cs cents[], p pair, r regclass, v varchar(3)[],
        d date, f float8, i interval, "B b" bytea);
      INSERT INTO typed VALUES (1, 'ok', '{ok}', 1.5, '{2}', (1, 'x'), 'item', '{abc}', '2024-03-04', 0.1::float8 + 0.2,
        '-1 day -2 hours', '\\x00ff')`);
    for (const options of [{ source: "typed" }, { query: "TABLE typed; -- all" }]) {
      const { types, rows } = await read(options);
      expect(types.join(", ")).toBe(
        "id integer, m text, ms text[], c numeric(6,2), cs numeric(6,2)[], p text, r text, v character varying(3)[], d date, f double precision, i interval, B b bytea",
      );
      expect(rows.join(" ")).toBe(
        "1,ok,{ok},1.50,{2.00},(1,x),item,{abc},2024-03-04,0.30000000000000004,-1 days -02:00:00,\\x00ff",
      );
    }
    expect(await read({ source: "typed" }, {}, reader.url, false)).toMatchObject({
      label: `public.typed in ${there.name}`,
      uniqueKeys: [{ columns: ["id"], proven: true }],
      rows: [],
    });
  });

  test("a loop runs there, and an empty one skips the load", async () => {
    const query = `SELECT \${n}::int AS n, count(*) AS items FROM item`;
    expect((await read({ query, loop_query: "SELECT generate_series(1, 120) n" })).rows).toHaveLength(120);
    expect((await read({ query, loop_query: "SELECT 1 n WHERE false" })).skipped).toBe(true);
  });

  test("an excluded column needs no grant", async () => {
    await there.exec(`CREATE TABLE staff AS SELECT 1 id, 9 pay; REVOKE ALL ON staff FROM ${reader.name};
      GRANT SELECT (id) ON staff TO ${reader.name}`);
    expect((await read({ source: "staff", exclude_columns: ["pay"] })).rows).toEqual([["1", null]]);
    await expect(read({ source: "staff" })).rejects.toThrow("In source_db: permission denied");
  });

  test("--where is applied there only if it means the same", async () => {
    await here.exec(`CREATE TABLE picked AS SELECT 1 id; CREATE TABLE as_text (id text);
      CREATE FUNCTION odd(int) RETURNS boolean IMMUTABLE RETURN $1 % 2 = 1`);
    const scoped = async (where: string, name = "h") => {
      const { rows, notices } = await read({ source: "item" }, { where, target: { schema: "public", name } });
      return [rows.length, notices.length];
    };
    for (const where of ["id < 3 -- few", "code IN ('a', 'b')", "code < 'c'", "day >= current_date - 2"]) {
      expect(await scoped(where), where).toEqual([2, 0]);
    }
    for (const where of ["id IN (TABLE picked)", "odd(id)", "code = current_user"]) {
      expect(await scoped(where), where).toEqual([4, 1]);
    }
    expect(await scoped("id < '3'", "as_text")).toEqual([4, 1]);
    expect((await read({ source: "item", rename: { ID: "item_no" } }, { where: "item_no = 1" })).rows).toHaveLength(1);
  });

  test("where text is ordered otherwise, only a test of equality is sent", async () => {
    const other = `${there.name}_latin`;
    await there.exec(`CREATE DATABASE ${other} TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'`);
    const scoped = async (where: string) =>
      (await read({ query: "SELECT unnest('{a,é}'::text[]) code" }, { where }, reader.url.replace(there.name, other)))
        .rows;
    try {
      expect([await scoped("code = 'é'"), await scoped("code LIKE 'a%'")]).toEqual([[["é"]], [["a"]]]);
      expect([(await scoped("code < 'b'")).length, (await scoped("upper(code) = 'A'")).length]).toEqual([2, 2]);
    } finally {
      await there.exec(`DROP DATABASE ${other} WITH (FORCE)`);
    }
  });

  test("row-level security is noticed beneath queries and functions, and not where a view's owner is exempt", async () => {
    await there.exec(`CREATE TABLE secret AS SELECT 1 id; ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
      CREATE VIEW shown AS TABLE secret;
      CREATE FUNCTION secrets() RETURNS SETOF secret LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE secret; END'`);
    const sources = [
      { source: "secret" },
      { query: "TABLE secret" },
      { query: "SELECT * FROM secrets()" },
      { source: "shown" },
    ];
    const noticed = [];
    for (const options of sources) noticed.push((await read(options)).rowSecurity);
    expect(noticed).toEqual([true, true, true, false]);
  });

  test.each([
    ["truncated", "TRUNCATE refilled; INSERT INTO refilled VALUES (2)"],
    ["swapped", "DROP TABLE refilled; CREATE TABLE refilled AS SELECT 2 id"],
  ])("a table that is %s as the read begins does not look empty", async (_, refill) => {
    await there.exec("DROP TABLE IF EXISTS refilled; CREATE TABLE refilled AS SELECT 1 id");
    const reading = await there.warehouse.use("plan", neverAborted, (db) =>
      db.transaction(async () => {
        await db.script(refill);
        const source = read({ source: "refilled" });
        await untilRunning("wait_event_type = 'Lock'");
        return { source };
      }),
    );
    expect((await reading.source).rows).toEqual([["2"]]);
  });

  test("a read that breaks off fails, and a slow one outlasts the idle limit", async () => {
    const query = "SELECT n, repeat('x', 999) x, pg_sleep((n / 3000) * 60)::text z FROM generate_series(1, 3000) n";
    const broken = expect(read({ query })).rejects.toMatchObject({ problems: [{ code: "source_interrupted" }] });
    await there.exec(`SELECT pg_terminate_backend(${await untilRunning("wait_event = 'PgSleep'")})`);
    await broken;

    const limit = await readSource(
      here.warehouse,
      { query: "SELECT pg_sleep(1.2)::text z" },
      {},
      async (db, definition, given) => {
        await db.script("SET LOCAL idle_in_transaction_session_timeout = '1s'");
        const source = await openRemote(db, reader.url, definition, given, true);
        return { ...source, relation: "current_setting('idle_in_transaction_session_timeout')" };
      },
    );
    expect(limit.rows).toEqual([["1s"]]);
  });

  test("mistakes name the other database, and a password is refused unseen", async () => {
    await expect(read({ source: "iten" })).rejects.toThrow(/^In source_db: d.yaml:1: There is no table.*public.item/);
    await expect(read({ query: "SELECT id, id FROM item" })).rejects.toThrow("Column 2 of the query has no name");
    for (const url of ["postgres://u:hush@127.0.0.1/x", "dbname=x password=hush"]) {
      await expect(read({ source: "item" }, {}, url)).rejects.toThrow(/^(?!.*hush).*holds a password/);
    }
  });
});
