/** Tables that other tools filled, so that there is no ledger to help. */
import { beforeAll, describe, expect, test } from "vitest";
import { asOf } from "../../../src/commands/asof.ts";
import { check } from "../../../src/commands/check.ts";
import { diff } from "../../../src/commands/diff.ts";
import { runs } from "../../../src/commands/runs.ts";
import { findKeys, parseKey, timeline } from "../../../src/commands/timeline.ts";
import { timelineRows } from "../../../src/format/timeline-rows.ts";
import { useDatabase } from "../../support/database.ts";

const db = useDatabase();
const iso = (day: string) => `2024-${day}T00:00:00.000000Z`;

// Key 1 changes in February, leaves in March and is back in April. Key 2 never changes. Key NULL leaves in February.
const versions = `(VALUES
  (1, 'Kask', '2024-01-01'::date, '2024-02-01'::date, false, false, 'I', 'U'),
  (1, 'Tamm', '2024-02-01', '2024-03-01', false, false, 'U', 'D'),
  (1, 'Tamm', '2024-03-01', '2024-04-01', true, false, NULL, NULL),
  (1, 'Tamm', '2024-04-01', NULL, false, true, 'I', NULL),
  (2, '', '2024-01-01', NULL, false, true, 'I', NULL),
  (NULL, 'Müller', '2024-01-01', '2024-02-01', false, false, 'I', 'D'),
  (NULL, 'Müller', '2024-02-01', NULL, true, true, NULL, NULL)) v (id, name, f, t, dead, latest, rs, re)`;

const shapes = {
  sqlmesh: { select: "f::timestamp AS valid_from, t::timestamp AS valid_to" },
  dates: { select: "f AS valid_from, coalesce(t, 'infinity') AS valid_to" },
  bis: {
    select: `f::timestamptz AS dwh_effective_from, t::timestamptz AS dwh_effective_to, t IS NULL AS dwh_effective_current,
      rs AS dwh_reason_start, re AS dwh_reason_end, 1 AS dwh_worker_start`,
  },
  datasqill: {
    tombstones: true,
    select: `f::timestamp(0) AS valid_from_dt, coalesce(t, '9999-12-31')::timestamp(0) AS invalid_from_dt,
      translate(concat(t IS NULL AND NOT dead), 'tf', 'YN') AS is_current_and_active,
      translate(concat(latest), 'tf', 'YN') AS is_latest_period, translate(concat(dead), 'tf', 'YN') AS is_deleted`,
  },
  dbt: {
    tombstones: true,
    options: { timeZone: "UTC" },
    select: `md5(concat(id, f)) AS dbt_scd_id, f::timestamp AS dbt_valid_from, t::timestamp AS dbt_valid_to,
      CASE WHEN dead THEN 'True' WHEN t IS NULL THEN 'False' END AS dbt_is_deleted`,
  },
  dlt: {
    options: { columns: { valid_from: "_dlt_valid_from", valid_to: "_dlt_valid_to" } },
    select: "f::timestamptz AS _dlt_valid_from, t::timestamptz AS _dlt_valid_to, md5(concat(id, f)) AS _dlt_id",
  },
  renamed: {
    tombstones: true,
    options: {
      columns: { valid_from: "From", valid_to: "to", is_deleted: "gone" },
      flags: { is_deleted: ["J", "N"] },
      endOfTime: "2999-12-31",
    },
    select: `f AS "From", coalesce(t, '2999-12-31') AS "to", CASE WHEN dead THEN 'J' ELSE 'N' END AS gone`,
  },
};

describe.each(Object.entries(shapes))("%s", (target, { select, tombstones = false, options = {} }) => {
  const history = { target, keyColumns: ["id"], ...options };
  beforeAll(() =>
    db.exec(`SET TimeZone = UTC;
      CREATE TABLE ${target} AS SELECT id, name, ${select} FROM ${versions} WHERE ${tombstones} OR NOT dead`),
  );

  test("timeline", async () => {
    const { versions } = await timeline(db.context(), history, ["1"]);
    expect(versions.map((v) => [v.from, v.to, v.reasonStart, v.reasonEnd, v.values[0], v.changed, v.run])).toEqual([
      [iso("01-01"), iso("02-01"), "I", "U", "Kask", [], null],
      [iso("02-01"), iso("03-01"), "U", "D", "Tamm", ["name"], null],
      [iso("04-01"), null, "I", null, "Tamm", [], null],
    ]);
    expect((await timeline(db.context(), history, [null])).versions).toMatchObject([{ reasonEnd: "D" }]);
  });

  test("asof", async () => {
    const at = async (time: string) =>
      (await (await asOf(db.context(), history, time)).page(db.context(), 0, 9)).map(([id, name]) => `${id} ${name}`);
    expect(await at("2023-12-31")).toEqual([]);
    expect(await at("2024-01-31 23:59:59.9")).toEqual(["1 Kask", "2 ", "null Müller"]);
    expect(await at("2024-02-01")).toEqual(["1 Tamm", "2 "]);
    expect(await at("2024-03-01")).toEqual(["2 "]);
    expect(await at("9999-12-31 12:00")).toEqual(["1 Tamm", "2 "]);
  });

  test("diff", async () => {
    const found = await diff(db.context(), history, "2024-01-15", "now");
    expect(found.counts).toEqual({ inserted: 0, updated: 1, deleted: 1, inplace: 0, unchanged: 1 });
    expect(found.changedColumns).toEqual([{ column: "name", count: 1 }]);
    const streamed = await found.changes.sample(db.context(), 5);
    expect(streamed.map((c) => [c.kind, c.key, c.old?.[0], c.new?.[0]])).toEqual([
      ["updated", ["1"], "Kask", "Tamm"],
      ["deleted", [null], "Müller", undefined],
    ]);
    expect(await (await found.changes.list(db.context())).page(db.context(), 0, 9)).toEqual(streamed);
    await found.dispose(db.context());
    expect((await diff(db.context(), history, "2024-02-01", "now")).counts).toMatchObject({ updated: 0, unchanged: 2 });
  });

  test("find, check and runs", async () => {
    expect((await findKeys(db.context(), history, "MÜL")).matches).toEqual([
      { key: [null], column: "name", value: "Müller", from: iso("01-01"), to: iso("02-01") },
    ]);
    expect(await check(db.context(), history)).toMatchObject({ findings: [], notices: [] });
    expect(await runs(db.context(), history)).toEqual([]);
  });
});

test("a time without a zone is read in the history's", async () => {
  await db.exec(`CREATE TABLE zoned AS
    SELECT 1 AS id, '2024-07-01 02:00'::timestamp AS valid_from, NULL::timestamp AS valid_to`);
  const history = { target: "zoned", timeZone: "Europe/Berlin" };
  const count = async (time: string) => (await asOf(db.context(), history, time)).count(db.context());
  expect([await count("2024-07-01 01:00"), await count("2024-07-01 00:00Z")]).toEqual([0, 1]);
  expect((await timeline(db.context(), { ...history, keyColumns: ["id"] }, ["1"])).versions[0]?.from).toBe(
    iso("07-01"),
  );
  await expect(count("03/04/2024")).rejects.toMatchObject({ problems: [{ code: "bad_time" }] });
});

test("what changed follows each type's equality, and a surrogate key is no change", async () => {
  await db.exec(`
    CREATE TABLE typed (sk serial PRIMARY KEY, id int, t numeric, v json, n text, valid_from date, valid_to date, UNIQUE (id, valid_from));
    INSERT INTO typed VALUES (1, 1, -1.0, '{"a":1, "b":2}', NULL, '2024-01-01', '2024-02-01'),
      (2, 1, -1.00, '{"b":2,"a":1}', '', '2024-02-01', NULL)`);
  const found = await timeline(db.context(), { target: "typed" }, ["01"]);
  expect([found.key, found.versions[1]?.changed]).toEqual([["1"], ["n"]]);
  const { fields, rows } = timelineRows(found);
  expect(rows[1]?.slice(0, 10)).toEqual(["1", iso("02-01"), null, "U", null, "2", "-1.00", '{"b":2,"a":1}', "", "n"]);
  expect(fields.find(({ name }) => name === "t")?.numeric).toBe(true);
  const { changedColumns } = await diff(db.context(), { target: "typed" }, "2024-01-01", "now");
  expect(changedColumns).toEqual([{ column: "n", count: 1 }]);
});

test("a key is typed in order or by name, and a wrong one is refused", async () => {
  await db.exec("CREATE TABLE pair (shop text, n int, valid_from date, valid_to date, UNIQUE (shop, n, valid_from))");
  const parse = (...words: string[]) => parseKey(db.context(), { target: "pair" }, words);
  expect(await parse("N=2", "shop=a=b")).toEqual(["a=b", "2"]);
  expect(await parse("x=y", "\\N")).toEqual(["x=y", null]);
  expect(await parse("NULL", "NULL")).toEqual(["NULL", null]);
  await expect(parse("a")).rejects.toThrow("The key is shop, n, but 1 value is given.");
  await expect(parse("n=1", "n=2")).rejects.toThrow("n is given twice.");
  const read = (...key: string[]) => timeline(db.context(), { target: "pair" }, key);
  await expect(read("it's", "1")).rejects.toMatchObject({ problems: [{ code: "unknown_key" }] });
  await expect(read("a", "one")).rejects.toMatchObject({ problems: [{ code: "bad_key" }] });
  await expect(runs(db.context(), { target: "piar" })).rejects.toThrow("Did you mean public.pair?");
});

test("find takes text literally, and puts a whole value first among many", async () => {
  await db.exec(`CREATE TABLE many AS SELECT n AS id, CASE n WHEN 2500 THEN 'Gold' WHEN 7 THEN '5% (a.b) \\' ELSE 'golden' END AS tier,
    current_date AS valid_from, NULL::date AS valid_to FROM generate_series(1, 2500) n`);
  const find = (text: string) => findKeys(db.context(), { target: "many", keyColumns: ["id"] }, text);
  const gold = await find("gold");
  expect([gold.matches[0]?.key, gold.matches.length, gold.more]).toEqual([["2500"], 100, true]);
  expect((await find("250")).matches.map(({ key }) => key[0])).toEqual(["250", "1250", "2250", "2500"]);
  expect((await find("% (A.b) \\")).matches).toMatchObject([{ key: ["7"], to: null }]);
  expect(await find("g.ld")).toMatchObject({ matches: [], more: false });
});

test("a table of 1,000 columns", async () => {
  const columns = Array.from({ length: 1000 }, (_, index) => `${index === 999 ? "m" : index} AS c${index}`);
  await db.exec(`CREATE TABLE wide AS SELECT 1 AS id, ${columns.join(", ")}, make_date(2024, m, 1) AS valid_from,
    make_date(2024, m + 1, 1) AS valid_to FROM generate_series(1, 2) m`);
  const history = { target: "wide", keyColumns: ["id"] };
  expect((await timeline(db.context(), history, ["1"])).versions[1]?.changed).toEqual(["c999"]);
  expect((await (await asOf(db.context(), history, "2024-02-02")).page(db.context(), 0, 1))[0]).toHaveLength(1001);
  expect((await findKeys(db.context(), history, "998")).matches).toMatchObject([{ column: "c998" }]);
  const found = await diff(db.context(), history, "2024-01-02", "2024-02-02");
  expect(await found.changes.sample(db.context(), 1)).toMatchObject([{ changed: ["c999"] }]);
  expect(await (await found.changes.list(db.context())).page(db.context(), 0, 1)).toMatchObject([
    { changed: ["c999"] },
  ]);
  await found.dispose(db.context());
});

test("a table whose is_deleted reads the other way round is refused until flags says so", async () => {
  await db.exec(`CREATE TABLE reversed AS
    SELECT 1 AS id, current_date AS valid_from_dt, NULL::date AS invalid_from_dt, 'Y' AS is_deleted`);
  const history = { target: "reversed", keyColumns: ["id"] };
  await expect(asOf(db.context(), history, "tomorrow")).rejects.toThrow("flags: {is_deleted: [N, Y]}");
  await expect(timeline(db.context(), history, ["1"])).rejects.toThrow("flags: {is_deleted: [N, Y]}");
  expect(
    (await timeline(db.context(), { ...history, flags: { is_deleted: ["N", "Y"] } }, ["1"])).versions,
  ).toHaveLength(1);
});
