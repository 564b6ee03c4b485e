import { describe, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();
const HUNDRED =
  "CREATE TABLE $s.src (id int PRIMARY KEY, v text); INSERT INTO $s.src SELECT n, 'a' FROM generate_series(1, 100) n";
const codesOf = (problems) => problems.map((problem) => problem.code);

async function loaded(options = {}) {
  const shop = await workshop(db, HUNDRED, options);
  await shop.apply({ at: day(1) });
  return shop;
}

describe("blockers", () => {
  test("a plan lists all of them with their rows, beside the changes that it could work out", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id int, v text, extra int, run_end int, needed text);
       INSERT INTO $s.src (id, v, needed) VALUES (1, 'a', 'x'), (1, 'a', 'x'), (2, 'long', 'x'), (3, 'b', 'x'), (4, 'b', NULL), (5, 'no', 'x');
       CREATE TABLE $s.hist (id int, v varchar(2) CHECK (v <> 'no'), needed text NOT NULL, gone text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (3, 'a', 'x', NULL, '2024-01-01', NULL), (3, 'a', 'x', NULL, '2024-01-02', NULL)`,
    );
    const { summary } = await shop.plan({ at: "2999-01-01" });
    expect(codesOf(summary.blockers)).toEqual([
      "role_column_clash",
      "new_column",
      "missing_column",
      "time_in_future",
      "value_does_not_fit",
      "duplicate_key",
      "broken_history",
      "not_null",
      "value_does_not_fit",
    ]);
    const rows = await Promise.all(summary.blockers.slice(4).map((blocker) => blocker.rows.page(db.context(), 0, 9)));
    expect(rows.map((page) => page.map(([id]) => id).join())).toEqual(["2", "1,1", "3,3", "4", "5"]);
    expect(summary.counts).toMatchObject({ inserted: 2, updated: 1, unchanged: 1 });
    expect((await refusal(shop.apply())).codes).toContain("duplicate_key");
    expect(await shop.dump()).toHaveLength(2);
  });

  test.each([
    ["overlap", "('2024-01-01', '2024-01-05'), ('2024-01-03', NULL)"],
    ["negative", "('2024-01-03', '2024-01-01'), ('2024-01-03', NULL)"],
    ["empty", "('2024-01-03', '2024-01-03'), ('2024-01-03', NULL)"],
    ["open twice", "('2024-01-01', NULL), ('2024-01-03', NULL)"],
  ])("a key whose periods are wrong (%s) blocks only a run that would write it", async (fault, periods) => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id int, v text); INSERT INTO $s.src VALUES (1, 'a'), (2, 'a');
       CREATE TABLE $s.hist (valid_from date, valid_to date, id int DEFAULT 1, v text DEFAULT 'a'); INSERT INTO $s.hist VALUES ${periods}`,
    );
    expect((await shop.apply({ at: day(10) })).counts.inserted).toBe(1);
    await shop.exec("UPDATE $s.src SET v = 'b'");
    for (const at of [day(10), day(11)]) {
      const [blocker] = (await shop.plan({ at })).summary.blockers;
      expect([blocker.code, (await blocker.rows.page(db.context(), 0, 1))[0][1]]).toEqual(["broken_history", fault]);
    }
    expect(await shop.apply({ at: day(11), leaveOut: "id = 1" })).toMatchObject({ leftOut: 1, counts: { updated: 1 } });
  });

  test("the key and the zone stay those of the ledger", async () => {
    const shop = await loaded({ layout: "datasqill" });
    expect((await refusal(shop.apply({}, { key_columns: ["id", "v"] }))).codes).toEqual(["key_changed"]);
    expect((await refusal(shop.apply({}, { time_zone: "Asia/Tokyo" }))).codes).toEqual(["time_zone_changed"]);
    expect((await refusal(shop.apply({}, { time_zone: "UTC+2" }))).codes).toEqual(["bad_time_zone"]);
  });

  test("times must have passed, be in order and be unmistakable", async () => {
    const shop = await loaded();
    const codes = async (options) => (await refusal(shop.apply(options))).codes;
    expect(await codes({ at: day(5), until: day(5) })).toEqual(["time_out_of_order"]);
    expect(await codes({ at: day(5), until: "2999-01-01" })).toEqual(["time_in_future"]);
    for (const at of ["03/04/2024", "soon", "-infinity"]) expect(await codes({ at })).toEqual(["bad_time"]);
    expect(await codes({ at: day(5), restate: 1 })).toEqual(["conflicting_options"]);
    await shop.exec("UPDATE $s.hist SET valid_from = now() + interval '1 hour' WHERE id = 1");
    expect(await codes({})).toEqual(["target_in_future"]);
  });

  test.each([
    ["numeric(5,1)", "1.4", "numeric(12,0)", "123456"],
    ["real", "1.2345678", "integer", "123456789"],
    ["smallint", "7", "bigint", "123456"],
    ["integer", "7", "double precision", "NaN"],
    ["varchar(3)", "abc", "integer", "123456"],
    ["numeric(5,1)", "1.4", "text", "1.25"],
  ])("the ALTER TABLE for a %s keeps its %s, and takes a %s", async (type, held, sourceType, value) => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT 1 AS id, '${value}'::${sourceType} AS v;
       CREATE TABLE $s.hist (id int, v ${type} NOT NULL, valid_from date, valid_to date); INSERT INTO $s.hist VALUES (1, '${held}', '${day(1)}')`,
    );
    const { codes, message } = await refusal(shop.apply());
    expect(codes).toEqual(["value_does_not_fit"]);
    await shop.exec(/ALTER TABLE [^;]+/.exec(message)[0]);
    await shop.apply();
    expect(await shop.lines("SELECT v FROM $s.hist ORDER BY valid_from")).toEqual([held, value]);
  });

  test.each([
    ["$s.tenth[]", "ARRAY[1.25]", "ARRAY[1.20]"],
    ["daterange", "tsrange('2024-01-01 10:00', '2024-01-03')", "tsrange('2024-01-01', '2024-01-03')"],
  ])("a %s does not round what it holds", async (type, rounded, exact) => {
    const shop = await workshop(
      db,
      `CREATE DOMAIN $s.tenth AS numeric(5,1); CREATE TABLE $s.hist (id int, v ${type}, valid_from date, valid_to date)`,
    );
    const apply = (value) => shop.apply({}, { query: `SELECT 1 AS id, ${value} AS v` });
    expect((await refusal(apply(rounded))).codes).toEqual(["value_does_not_fit"]);
    expect((await apply(exact)).counts.inserted).toBe(1);
  });

  test("a target that could not take the rows is refused with what to change", async () => {
    const shop = await workshop(
      db,
      `${HUNDRED}; CREATE TABLE $s.hist (LIKE $s.src INCLUDING ALL, valid_from date, valid_to date);
       CREATE DOMAIN $s.filled AS int NOT NULL`,
    );
    expect((await refusal(shop.apply())).message).toMatch(/hist_pkey lets .* no second version/);
    await shop.exec("ALTER TABLE $s.hist DROP CONSTRAINT hist_pkey; CREATE UNIQUE INDEX one ON $s.hist (v)");
    expect((await refusal(shop.apply())).message).toMatch(/"one".*Nothing was written/s);
    await shop.exec("DROP INDEX $s.one");
    await shop.apply({ at: day(1) });
    await shop.exec("ALTER TABLE $s.src ADD n $s.filled DEFAULT 1");
    const { codes, message } = await refusal(shop.apply({}, { on_new_column: "add", types: { n: "$s.filled" } }));
    expect(codes).toEqual(["not_null"]);
    await shop.exec(/ALTER TABLE [^;]+/.exec(message)[0]);
    expect((await shop.apply()).counts.updated).toBe(100);
  });

  test("reversed flags are found outside the load's scope too", async () => {
    const shop = await workshop(
      db,
      `${HUNDRED}; CREATE TABLE $s.hist (id int, v text, valid_from_dt timestamp, invalid_from_dt timestamp, is_deleted char);
       INSERT INTO $s.hist VALUES (1, 'a', '2020-01-01', '9999-12-31', 'Y')`,
    );
    expect((await refusal(shop.apply({ where: "id > 1" }))).codes).toEqual(["reversed_flags"]);
  });

  test("a time in the hour that the zone repeats is refused where it would be stored as the later one", async () => {
    const shop = await loaded({ layout: "datasqill", time_zone: "Europe/Berlin" });
    expect((await refusal(shop.apply({ at: "2024-10-27 00:45Z" }))).codes).toEqual(["bad_time"]);
    expect((await shop.apply({ at: "2024-10-27 01:15Z" })).at).toBe("2024-10-27T01:15:00.000000Z");
  });

  test("an unknown column is refused with the nearest name", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src (id int, email text)");
    expect((await refusal(shop.apply({}, { ignore_columns: ["emial"] }))).message).toMatch(
      /names emial.*Did you mean email\?/,
    );
    expect((await refusal(shop.apply({}, { key_columns: undefined }))).codes).toEqual(["no_key"]);
    expect((await refusal(shop.apply({ where: "email = 'a'" }))).codes).toEqual(["bad_where"]);
    expect(
      await shop.lines("SELECT count(*) FROM pg_class WHERE relnamespace = '$s'::regnamespace AND relkind = 'r'"),
    ).toEqual(["1"]);
  });
});

describe("guards", () => {
  test.each([
    ["DELETE FROM $s.src WHERE id <= 50", {}, {}, []],
    ["DELETE FROM $s.src WHERE id <= 51", {}, {}, ["too_many_deletes"]],
    ["DELETE FROM $s.src WHERE id <= 9", {}, { max_delete_percent: 1 }, []],
    ["DELETE FROM $s.src WHERE id <= 10", {}, { max_delete_percent: 1 }, ["too_many_deletes"]],
    ["DELETE FROM $s.src WHERE id <= 2", { where: "id <= 2" }, {}, ["too_many_deletes"]],
    ["DELETE FROM $s.src WHERE id <= 60", { leaveOut: "id <= 30" }, {}, []],
    ["DELETE FROM $s.src", { at: day(1) }, {}, ["too_many_deletes"]],
    ["DELETE FROM $s.src", {}, { max_delete_percent: 100 }, []],
    ["UPDATE $s.src SET v = 'b'", {}, {}, []],
    ["UPDATE $s.src SET v = 'b' WHERE id <= 21", {}, { max_update_percent: 20 }, ["too_many_updates"]],
  ])("%s with %j and %j", async (change, options, more, guards) => {
    const shop = await loaded();
    await shop.exec(change);
    expect(codesOf((await shop.plan(options, more)).summary.guards)).toEqual(guards);
    if (guards.length > 0) expect((await refusal(shop.apply(options, more, false))).codes).toEqual(guards);
    expect((await shop.apply(options, more, guards.length > 0)).writes).toBe(true);
  });

  test("a key that the source has twice still counts as live", async () => {
    const shop = await loaded();
    const query = "SELECT * FROM (VALUES (1, 'a'), (1, 'a')) s(id, v)";
    const { blockers, guards } = (await shop.plan({ where: "id <= 2" }, { query })).summary;
    expect([codesOf(blockers), guards]).toEqual([["duplicate_key"], []]);
  });
});

describe("an empty source", () => {
  test("is skipped or an error as the definition says, and error wins", async () => {
    const shop = await loaded();
    await shop.exec("DELETE FROM $s.src");
    expect((await refusal(shop.apply({}, { skip_if_empty: true, error_if_empty: true }))).codes).toEqual([
      "empty_source",
    ]);
    expect(await shop.apply({ at: day(9) }, { skip_if_empty: true }, false)).toMatchObject({
      skipped: true,
      writes: false,
      counts: { deleted: 0 },
    });
    expect(await shop.lines("SELECT run, status FROM $s.yore_runs ORDER BY run")).toEqual(["1 applied", "2 skipped"]);
    expect((await shop.plan({ at: day(5) })).summary.until).toBeNull();
  });

  test("does not create the target when it is skipped", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src (id int)", { skip_if_empty: true });
    await shop.apply();
    await shop.apply({}, { query: `SELECT id FROM $s.src WHERE id = \${n}`, loop_query: "SELECT 1 AS n WHERE false" });
    expect(
      await shop.lines("SELECT to_regclass('$s.hist'), count(*) FROM $s.yore_runs WHERE status = 'skipped'"),
    ).toEqual(["- 2"]);
  });
});
