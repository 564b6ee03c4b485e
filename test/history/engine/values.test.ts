import { describe, expect, test } from "vitest";
import { literal } from "../../../src/warehouse/sql.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();
const PERIOD = "valid_from date, valid_to date";
const blockersOf = async (shop: Workshop, options = {}) => (await shop.plan(options)).summary.blockers;

describe("values", () => {
  test.each([
    ["interval", "1 year", "360 days"],
    ["interval", "1 day", "24 hours"],
    ["interval[]", "{1 mon}", "{30 days}"],
  ])("%s: %s to %s is a change", async (type, before, after) => {
    const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, '${before}'::${type} AS v`);
    await shop.apply({ at: day(1) });
    await shop.exec(`UPDATE $s.src SET v = '${after}'`);
    expect((await shop.apply({ at: day(2) })).counts.updated).toBe(1);
  });

  test.each([
    ["json", "json", "[1e999]", "[1e999999]"],
    ["json", "json", '"1e999999"', '{"a": 1E-99999 }'],
    ["json", "json", "1", `0.${"1".repeat(17000)}`],
    ["json[]", "json[]", "{1,NULL}", "{1e999999}"],
    ["text", "timestamp", "2024-01-01 23:59:59.9999990", "2024-01-01 23:59:59.9999999"],
    ["text", "date", "2024-01-01 00:00:00.0", "2024-01-01 00:00:00.0000001"],
    ["text", "interval", "0.5 seconds", "0.0000001 seconds"],
    ["text", "tsrange", "[2024-01-01 10:00:00.5,)", "[2024-01-01 10:00:00.1234567,)"],
    ["text", "daterange", "[2024-01-01 00:00,2024-01-05]", "[2024-01-01 10:00,)"],
    ["text", "$s.pair", "(1.50,a)", "(1.25,a)"],
    ["text", "$s.tenth[]", "{1.5}", "{1.25}"],
  ])(
    "%s into %s: %s fits, but not a value that would be rounded or jam the history",
    async (from, to, fits, misfit) => {
      const shop = await workshop(
        db,
        `CREATE TYPE $s.pair AS (n numeric(5,1), t text); CREATE DOMAIN $s.tenth AS numeric(5,1);
       CREATE TABLE $s.src (id int, v ${from}); INSERT INTO $s.src VALUES (1, ${literal(fits)}), (2, ${literal(misfit)});
       CREATE TABLE $s.hist (id int, v ${to}, ${PERIOD})`,
      );
      const { codes, message } = await refusal(shop.apply());
      expect(codes).toEqual(["value_does_not_fit"]);
      expect(message).toContain("1 value of the source");
      const cure = /ALTER TABLE [^;]+/.exec(message)?.[0];
      await shop.exec(cure ?? "DELETE FROM $s.src WHERE id = 2");
      expect((await shop.apply()).counts.inserted).toBe(cure ? 2 : 1);
    },
  );

  test("json that is stored already and cannot be compared is named, with a cure", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT 1 AS id, '{}'::json AS v;
       CREATE TABLE $s.hist (id int, v json, ${PERIOD}); INSERT INTO $s.hist VALUES (1, '1e999999', '2024-01-01')`,
    );
    await shop.exec(/ALTER TABLE [^;]+/.exec((await refusal(shop.apply())).message)[0]);
    expect((await shop.apply()).counts.updated).toBe(1);
  });

  test("printed SQL runs where names are reserved words", async () => {
    await db.exec(
      `CREATE SCHEMA "user"; CREATE TABLE "user"."table" (id int, "order" int, "group" int NOT NULL, ${PERIOD})`,
    );
    const shop = await workshop(db, "", {
      target: '"user"."table"',
      query: 'select * from (values (1, 1.5::float, 1), (2, 1, null)) v (id, "order", "group")',
    });
    const cures = (await refusal(shop.apply())).message.match(/ALTER TABLE [^;]+/g);
    expect(cures).toHaveLength(2);
    for (const cure of cures) await shop.exec(cure);
    expect((await shop.apply()).counts.inserted).toBe(2);
  });

  test("NOT VALID and NOT ENFORCED constraints promise nothing", async () => {
    // Before PostgreSQL 18, only a CHECK can be NOT VALID, and nothing NOT ENFORCED.
    const [filled, unenforced] =
      db.warehouse.info.serverVersion >= 180000
        ? ["NOT NULL id", "CHECK (v > 0) NOT ENFORCED"]
        : ["CHECK (id IS NOT NULL)", ""];
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id int UNIQUE, v int); INSERT INTO $s.src VALUES (NULL, -1), (NULL, -2);
       ALTER TABLE $s.src ADD CONSTRAINT filled ${filled} NOT VALID;
       CREATE TABLE $s.hist (id int, v int ${unenforced}, ${PERIOD})`,
    );
    expect((await refusal(shop.apply())).codes).toEqual(["duplicate_key"]);
    await shop.exec("DELETE FROM $s.src WHERE v = -2");
    expect((await shop.apply()).counts.inserted).toBe(1);
  });

  test("work_mem is checked, and in force while the source is read", async () => {
    const shop = await workshop(db, "", { query: "select 1 as id, current_setting('work_mem') as v" });
    for (const work_mem of ["lots", "64", "1kB", "64mb'"])
      expect((await refusal(shop.apply({}, { work_mem }))).codes).toEqual(["bad_option"]);
    await shop.apply({}, { work_mem: "8MB" });
    expect(await shop.lines("SELECT v FROM $s.hist")).toEqual(["8MB"]);
  });
});

describe("a plan fails where its apply would", () => {
  const SOURCE = "CREATE TABLE $s.src (id int PRIMARY KEY, v text); INSERT INTO $s.src VALUES (1, 'a'), (2, 'b')";

  test("on a unique index, but not when two keys swap their values", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (sk serial PRIMARY KEY, id int, v text, ${PERIOD});
       CREATE UNIQUE INDEX ON $s.hist (lower(v)) WHERE valid_to IS NULL`,
    );
    await shop.apply({ at: day(1) });
    await shop.exec("UPDATE $s.src SET v = translate(v, 'ab', 'ba')");
    expect(await blockersOf(shop)).toEqual([]);
    await shop.apply({ at: day(2) });
    await shop.exec("INSERT INTO $s.src VALUES (3, 'A'), (4, NULL), (5, NULL)");
    expect(await blockersOf(shop)).toMatchObject([
      { code: "unique_violation", cause: expect.stringMatching(/1 key \(id.*3\)/) },
    ]);
    expect(await blockersOf(shop, { leaveOut: "id = 3" })).toEqual([]);
  });

  test.each(["valid_from", "valid_to"])("on a missing partition by %s", async (column) => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, valid_from date, valid_to date NOT NULL) PARTITION BY RANGE (${column});
       CREATE TABLE $s.january PARTITION OF $s.hist FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
       CREATE TABLE $s.open PARTITION OF $s.hist FOR VALUES FROM ('9999-01-01') TO (MAXVALUE)`,
    );
    await shop.apply({ at: day(1) });
    await shop.exec("UPDATE $s.src SET v = 'c' WHERE id = 1");
    expect(await blockersOf(shop, { at: day(2) })).toEqual([]);
    const blockers = await blockersOf(shop);
    expect(blockers).toMatchObject([{ code: "no_partition" }]);
    await shop.exec(/CREATE TABLE .*/.exec(blockers[0].fix)[0]);
    expect(await blockersOf(shop)).toEqual([]);
    expect((await shop.apply()).counts.updated).toBe(1);
  });

  test("on a key too long to index, but not on one that compresses", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT repeat('a', 5000) AS id");
    expect(await blockersOf(shop)).toEqual([]);
    await shop.exec("INSERT INTO $s.src SELECT string_agg(md5(n::text), '') FROM generate_series(1, 100) n");
    expect(await blockersOf(shop)).toMatchObject([{ code: "key_too_long" }]);
    expect(await blockersOf(shop, { leaveOut: "id !~ '^aaa'" })).toEqual([]);
  });
});
