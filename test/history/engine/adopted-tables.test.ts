import { describe, expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { asOf } from "../../../src/commands/asof.ts";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();
const SOURCE = "CREATE TABLE $s.src (id int PRIMARY KEY, v text); INSERT INTO $s.src VALUES (1, 'b'), (3, 'c')";
const PERIOD = "id int, v text, valid_from date, valid_to date";
const nameOf = (shop: Workshop) => ({ target: `${shop.schema}.hist` });

async function valuesAt(options, time: string) {
  const rows = await asOf(db.context(), options, time);
  return (await rows.page(db.context(), 0, 100)).map((row) => row.slice(0, 2).join(" "));
}

describe("technical columns that no role maps", () => {
  test.each([
    ["is_current boolean NOT NULL DEFAULT true", "true"],
    ["current_flag char(1)", "Y"],
    ['"IsCurrent" smallint', "1"],
    ["dwh_effective_current boolean", "true"],
  ])("%s is kept up", async (column, set) => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (${PERIOD}, ${column});
       INSERT INTO $s.hist VALUES (1, 'a', '2024-01-01', NULL, '${set}'), (2, 'a', '2024-01-01', NULL, '${set}')`,
    );
    await shop.apply({ at: day(2) });
    const current = `SELECT id, v FROM $s.hist WHERE ${column.split(" ")[0]} = '${set}' ORDER BY id`;
    expect(await shop.lines(current)).toEqual(["1 b", "3 c"]);
    expect((await check(db.context(), nameOf(shop))).findings).toEqual([]);
  });

  test("check sees a stale flag before any load", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.hist (${PERIOD}, is_current boolean); INSERT INTO $s.hist VALUES (1, 'a', '2024-01-01', '2024-01-05', true)`,
    );
    expect((await check(db.context(), shop.definition())).findings).toMatchObject([{ code: "wrong_flag" }]);
  });

  test("a key with a tombstone comes back", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (${PERIOD}, is_deleted boolean DEFAULT false);
       INSERT INTO $s.hist VALUES (1, 'b', '2024-01-01', '2024-01-02', false), (1, 'b', '2024-01-02', NULL, true), (3, 'c', '2024-01-01', NULL, false)`,
    );
    expect((await shop.apply({ at: day(3) })).counts).toMatchObject({ inserted: 1, unchanged: 1 });
    expect(await valuesAt(nameOf(shop), day(2))).toEqual(["3 c"]);
  });

  test("a deleted flag on closed versions is not taken for a tombstone's", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (${PERIOD}, is_deleted boolean DEFAULT false);
       INSERT INTO $s.hist VALUES (2, 'a', '2024-01-01', '2024-01-02', false), (2, 'b', '2024-01-02', '2024-01-03', true)`,
    );
    expect((await refusal(shop.apply())).codes).toEqual(["unmapped_column"]);
    await shop.apply({}, { exclude_columns: ["is_deleted"] });
    expect(await valuesAt(nameOf(shop), day(2))).toEqual(["2 b"]);
  });

  test("a column of such a name that the source has is data, also once the source has lost it", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT 1 AS id, false AS is_current, true AS is_deleted;
       CREATE TABLE $s.hist (LIKE $s.src, valid_from date, valid_to date)`,
    );
    await shop.apply({ at: day(1) });
    expect(await valuesAt(nameOf(shop), day(1))).toEqual(["1 f"]);
    await shop.exec("ALTER TABLE $s.src DROP is_current");
    expect((await refusal(shop.apply())).codes).toEqual(["missing_column"]);
  });

  test("one that only looks like a flag is a blocker, with two ways out", async () => {
    const shop = await workshop(db, `${SOURCE}; CREATE TABLE $s.hist (${PERIOD}, active boolean DEFAULT true)`);
    const { codes, message } = await refusal(shop.apply());
    expect(codes).toEqual(["unmapped_column"]);
    expect(message).toContain("columns: {is_current: active}");
    for (const way of [{ columns: { is_current: "active" } }, { exclude_columns: ["active"] }])
      expect((await shop.plan({}, way)).summary.blockers).toEqual([]);
  });

  test.each([
    ["start_at", "end_at", { columns: { valid_from: "start_at", valid_to: "end_at" } }],
    ["valid_from", "valid_to", {}],
  ])("a table with dbt's columns is dbt's, with the periods %s and %s", async (from, to, named) => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, dbt_scd_id text, dbt_updated_at timestamp, ${from} timestamp, ${to} timestamp);
       INSERT INTO $s.hist VALUES (1, 'a', 'x1', '2024-01-01', '2024-01-01', NULL)`,
      { ...named, data_columns: ["v"] },
    );
    expect((await refusal(shop.apply())).codes).toEqual(["with_delete_needed"]);
    expect((await shop.apply({}, { with_delete: false })).layout).toBe("dbt");
    expect(await shop.lines("SELECT count(DISTINCT dbt_scd_id), count(dbt_updated_at) FROM $s.hist")).toEqual(["3 3"]);
  });
});

describe("inclusive ends", () => {
  const inclusive = (type: string, end: string, base = {}) =>
    workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, valid_from ${type}, valid_to ${type});
       INSERT INTO $s.hist VALUES (1, 'x', '2024-01-01', '${end}'), (1, 'a', '2024-01-10', '9999-12-31')`,
      base,
    );

  test.each([
    ["date", "2024-01-09", "2024-01-19"],
    ["timestamp", "2024-01-09", "2024-01-19 00:00:00"],
    ["timestamp", "2024-01-09 23:59:59", "2024-01-20 08:00:00"],
    ["timestamp", "2024-01-09 23:59:59.999", "2024-01-20 08:00:01.122"],
    ["timestamptz", "2024-01-09 23:59:59.999999Z", "2024-01-20 08:00:01.123455+00"],
  ])("%s ending at %s: refused until stated, then followed and remembered", async (type, end, written) => {
    const shop = await inclusive(type, end);
    expect((await refusal(shop.apply())).codes).toEqual(["period_end_needed"]);
    expect((await refusal(valuesAt(nameOf(shop), day(9)))).codes).toEqual(["period_end_needed"]);
    const before = await shop.dump();
    await shop.apply({ at: "2024-01-20 08:00:01.123456" }, { period_end: "inclusive" });
    expect(await shop.lines("SELECT valid_to FROM $s.hist WHERE v = 'a'")).toEqual([written]);
    expect(await valuesAt(nameOf(shop), "2024-01-09 23:59:59.999999")).toEqual(["1 x"]);
    expect(await valuesAt(nameOf(shop), day(10))).toEqual(["1 a"]);
    expect(await check(db.context(), nameOf(shop))).toMatchObject({ findings: [], notices: [] });
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  });

  test("a table with a version for each day is found out without its key", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist AS
       SELECT row_number() OVER () AS sk, id, n::text AS v, '2024-01-01'::date + n AS valid_from, CASE WHEN n < 5 THEN '2024-01-01'::date + n END AS valid_to
       FROM generate_series(1, 3) id, generate_series(0, 5) n`,
    );
    expect((await refusal(valuesAt(nameOf(shop), day(3)))).codes).toEqual(["period_end_needed"]);
  });

  test("the key of the source is tried too", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (a serial, b serial, c serial, ${PERIOD});
       INSERT INTO $s.hist (id, valid_from, valid_to) VALUES (1, '2024-01-01', '2024-01-09'), (1, '2024-01-10', NULL)`,
      { key_columns: undefined },
    );
    expect((await refusal(shop.apply())).codes).toEqual(["period_end_needed"]);
  });

  test("a stated exclusive keeps the gaps, and a stated inclusive is refused where versions touch", async () => {
    const gaps = await inclusive("date", "2024-01-09", { period_end: "exclusive" });
    await gaps.apply();
    expect(await valuesAt(nameOf(gaps), day(9))).toEqual([]);
    const touching = await inclusive("date", "2024-01-10", { period_end: "inclusive" });
    expect((await refusal(touching.apply())).codes).toEqual(["period_end_needed"]);
  });

  test("a Fivetran table is known by its columns, and carried on in its habits", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, _fivetran_start timestamptz, _fivetran_end timestamptz,
         _fivetran_active boolean, _fivetran_synced timestamptz, PRIMARY KEY (id, _fivetran_start));
       INSERT INTO $s.hist VALUES (1, 'a', '2024-01-01Z', '9999-12-31 23:59:59.999Z', true, '2024-01-01Z')`,
      { time_zone: "America/New_York" },
    );
    await shop.apply({ at: "2024-01-02Z" });
    expect(await shop.lines("SELECT _fivetran_end, _fivetran_active FROM $s.hist WHERE id = 1 ORDER BY v")).toEqual([
      "2024-01-01 23:59:59.999+00 f",
      "9999-12-31 23:59:59.999+00 t",
    ]);
  });
});

describe("zones", () => {
  const inZone = async (zone: string) => {
    const url = new URL(db.url);
    url.searchParams.set("options", `-cTimeZone=${zone}`);
    return db.context({ warehouse: await db.connect(url.href) });
  };

  test("a view is read in the connection's zone, and from then on in that one by everyone", async () => {
    const shop = await workshop(
      db,
      "CREATE VIEW $s.src AS SELECT 1 AS id, timestamptz '2024-02-01 02:00Z'::date AS v",
      { layout: "dbt", with_delete: false },
    );
    await applyUnattended(await inZone("America/New_York"), shop.definition(), { at: "2024-03-01 05:00Z" }, {});
    expect(await shop.lines("SELECT v, dbt_valid_from FROM $s.hist")).toEqual(["2024-01-31 2024-03-01 00:00:00"]);
    expect(await shop.apply()).toMatchObject({ timeZone: "America/New_York", counts: { unchanged: 1 } });
  });

  test("a history that was loaded in UTC stays there", async () => {
    const shop = await workshop(db, SOURCE, { layout: "datasqill" });
    await shop.apply({ at: day(1) });
    const { summary } = await applyUnattended(await inZone("Asia/Tokyo"), shop.definition(), {}, {});
    expect(summary.timeZone).toBe("UTC");
  });

  test("events in the repeated hour keep their order where periods have no zone", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id, v, at) AS VALUES (1, 'a', timestamptz '2024-10-27 02:50+02'), (1, 'b', '2024-10-27 02:10+01')`,
      { layout: "datasqill", time_zone: "Europe/Berlin", event_time: "at" },
    );
    await shop.apply();
    expect(await shop.lines("SELECT v, valid_from_dt::time FROM $s.hist ORDER BY 2")).toEqual([
      "a 01:59:59",
      "b 02:10:00",
    ]);
  });
});
