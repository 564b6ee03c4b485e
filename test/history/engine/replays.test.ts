import { describe, expect, test } from "vitest";
import { applyPlan } from "../../../src/commands/apply.ts";
import { useDatabase } from "../../support/database.ts";
import { day, history, refusal, workshop } from "./workshop.ts";

const db = useDatabase();

describe("a replay", () => {
  const DATED = "CREATE TABLE $s.src (day timestamp, id int, v text, PRIMARY KEY (day, id))";

  test("is one run with guards for each load, and --until bounds the last", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a'), ('${day(2)}', 2, 'a')`,
      { key_columns: undefined },
    );
    const options = { atColumn: "day", until: day(4) };
    expect((await refusal(shop.apply(options, {}, false))).message).toContain(
      "The load of 2024-01-02 would delete every live key",
    );
    await shop.apply(options);
    expect(await history(shop)).toEqual(["1 a 1 2", "2 a 2 4"]);
    expect((await shop.apply(options)).writes).toBe(false);
    expect((await shop.undo()).undoes).toEqual([1, 2]);
    expect(await history(shop)).toEqual([]);
  });

  test("without deletes changes nothing when it is repeated", async () => {
    const shop = await workshop(
      db,
      `${DATED}; ALTER TABLE $s.src ADD note text;
       INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a', 'p'), ('${day(2)}', 1, 'a', 'q'), ('${day(3)}', 1, 'b', 'r')`,
      { with_delete: false, inplace_columns: ["note"] },
    );
    await shop.apply({ atColumn: "day" });
    expect(await shop.apply({ atColumn: "day" })).toMatchObject({ writes: false, counts: { updated: 0, inplace: 0 } });
    expect(await history(shop, "v, note")).toEqual(["a q 1 3", "b r 3 -"]);
  });

  test("without deletes keeps what an earlier replay saw of a key that it lacks", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(1)}', 1, 'A'), ('${day(5)}', 1, 'C')`,
      { with_delete: false },
    );
    await shop.apply({ atColumn: "day" });
    await shop.exec(`DELETE FROM $s.src WHERE v = 'C'; INSERT INTO $s.src VALUES ('${day(5)}', 2, 'Z')`);
    await shop.apply({ atColumn: "day" });
    expect(await history(shop)).toEqual(["1 A 1 5", "1 C 5 -", "2 Z 5 -"]);
  });

  test("of more snapshots than are folded at once gives each its version, and can be followed and undone", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT timestamp '2010-01-01' + n * interval '1 hour' AS day, 1 AS id, n / 3 AS v FROM generate_series(0, 2099) n`,
    );
    expect((await shop.apply({ atColumn: "day" })).counts).toMatchObject({
      inserted: 1,
      updated: 699,
      unchanged: 1400,
    });
    const before = await shop.dump();
    const backfill = await shop.apply({ at: "2010-01-02 00:30" }, { query: "SELECT 1 AS id, -1 AS v" });
    expect(backfill.until).toBe("2010-01-02T01:00:00.000000Z");
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  });

  test("finds a key that is open twice, even if one of its versions stays", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(5)}', 1, 'a'), ('${day(6)}', 1, 'a');
       CREATE TABLE $s.hist (id int, v text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'b', '${day(1)}', NULL), (1, 'a', '${day(2)}', NULL)`,
    );
    expect((await refusal(shop.apply({ atColumn: "day" }))).codes).toEqual(["broken_history"]);
  });

  test("gives each version its own spelling of the key", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (day date, id numeric, v text); INSERT INTO $s.src VALUES ('${day(1)}', 1.0, 'a'), ('${day(2)}', 1.00, 'b')`,
    );
    await shop.apply({ atColumn: "day" });
    expect(await history(shop)).toEqual(["1.0 a 1 2", "1.00 b 2 -"]);
  });

  test("that is large enough to be folded in halves gives the same counts", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT date '${day(1)}' + d AS day, nullif(n, 1) AS id, d > 0 AND n % 10 = d AS v
       FROM generate_series(0, 39) d, generate_series(1, 5000) n`,
    );
    expect((await shop.apply({ atColumn: "day" })).counts).toMatchObject({
      inserted: 5000,
      updated: 9000,
      unchanged: 186000,
    });
  });

  test("refuses two snapshots on one time, and a key twice in one snapshot", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a'), ('${day(1)} 00:00:00.5', 2, 'a'), ('${day(1)}', 3, 'a')`,
    );
    expect((await refusal(shop.apply({ atColumn: "day" }, { layout: "datasqill" }))).codes).toEqual(["same_time"]);
    for (const more of [{ key_columns: ["v"] }, { key_columns: ["v"], exclude_columns: ["id"] }]) {
      expect((await refusal(shop.apply({ atColumn: "day" }, more))).codes).toEqual(["duplicate_key"]);
    }
  });

  test("into a new target previews what it writes, also where a key is left out or a run is no boundary", async () => {
    const shop = await workshop(
      db,
      `${DATED}; ALTER TABLE $s.src ADD seen int;
       INSERT INTO $s.src SELECT timestamp '${day(1)}' + (d - 1) * interval '1 day', id, v, CASE id WHEN 3 THEN d END
       FROM (VALUES (1, 'ab.a'), (2, '.cc.'), (3, 'dd.e'), (4, 'f...')) k(id, days),
         unnest(string_to_array(days, NULL)) WITH ORDINALITY u(v, d) WHERE v <> '.'`,
      { ignore_columns: ["seen"] },
    );
    const plan = await shop.plan({ atColumn: "day" });
    const changes = await (await plan.changes.list(db.context())).page(db.context(), 0, 20);
    expect(changes.map((c) => `${c.at.slice(9, 10)} ${c.key} ${c.old?.[0] ?? ""}>${c.new?.[0] ?? ""}`)).toEqual([
      ...["1 1 >a", "1 3 >d", "1 4 >f", "2 1 a>b", "2 2 >c", "2 4 f>"],
      ...["3 1 b>", "3 3 d>", "4 1 >a", "4 2 c>", "4 3 >e"],
    ]);
    await plan.leaveOut(db.context(), { key: ["4"] }, true);
    await applyPlan(db.context(), plan, { force: true });
    expect(await history(shop)).toEqual(["1 a 1 2", "1 b 2 3", "1 a 4 -", "2 c 2 4", "3 d 1 3", "3 e 4 -"]);
  });

  test.each([63, 64, 65])("of %i snapshots tells the last from the first", async (count) => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT date '2020-01-01' + n AS day, 1 AS id, n IN (0, ${count - 1}) AS v FROM generate_series(0, ${count - 1}) n`,
    );
    await shop.apply({ atColumn: "day" });
    const starts = await shop.lines("SELECT v, valid_from::date - '2020-01-01' FROM $s.hist ORDER BY 2");
    expect(starts).toEqual(["t 0", "f 1", `t ${count - 1}`]);
  });

  test.each([
    ["into a new target", [], "a2 b7 a8 c2 c6 d2 e4 d7"],
    ["after a load", [1], "z1 a2 b7 a8 c2 c6 d1 e4 d7"],
    ["before a load", [9], "a2 b7 a8 c2 c6 c9 d2 e4 d9"],
    ["around loads", [3, 5], "a2 x3 a4 x3 a6 b7 a8 c3 c3 d3 e5 d7"],
  ])("%s gives a new version the ignored values of its start, and can be repeated", async (_, earlier, expected) => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT date '2023-12-31' + d::int AS day, id, v, d AS seen
       FROM (VALUES (1, 'zaxaxaba.'), (2, '.cc.cc..c'), (NULL, 'dddeeeddd')) k(id, days),
         unnest(string_to_array(days, NULL)) WITH ORDINALITY u(v, d) WHERE v <> '.'`,
      { ignore_columns: ["seen"] },
    );
    for (const number of earlier)
      await shop.apply({ at: day(number) }, { query: `SELECT id, v, seen FROM $s.src WHERE seen = ${number}` });
    const replay = () =>
      shop.apply({ atColumn: "day", until: "next" }, { query: "SELECT * FROM $s.src WHERE seen IN (2, 4, 6, 7, 8)" });
    await replay();
    expect((await shop.lines("SELECT v || seen FROM $s.hist ORDER BY id, valid_from")).join(" ")).toBe(expected);
    expect((await replay()).writes).toBe(false);
  });
});
