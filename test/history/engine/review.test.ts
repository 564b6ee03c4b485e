import { describe, expect, test } from "vitest";
import { applyPlan } from "../../../src/commands/apply.ts";
import { planUndo } from "../../../src/commands/undo.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();

/** Keys 1 to 4 lose their email, 5 moves, 6 goes and 11 comes. */
async function brokenFeed(options = {}) {
  const shop = await workshop(
    db,
    "CREATE TABLE $s.src AS SELECT n AS id, 'e' || n AS email, 'Tartu' AS city FROM generate_series(1, 10) n",
    options,
  );
  await shop.apply({ at: day(1) });
  await shop.exec(`UPDATE $s.src SET email = NULL WHERE id <= 4; UPDATE $s.src SET city = 'Porto' WHERE id = 5;
    DELETE FROM $s.src WHERE id = 6; INSERT INTO $s.src VALUES (11, 'e11', 'Köln')`);
  return shop;
}

async function listed(plan, filter = {}) {
  const list = await plan.changes.list(db.context(), filter);
  return (await list.page(db.context(), 0, list.count)).map((change) => `${change.kind} ${change.key}`);
}

describe("a plan", () => {
  test("shows every change, by kind, column, value and key", async () => {
    const plan = await (await brokenFeed()).plan();
    expect(plan.summary.changedColumns).toEqual([
      { column: "email", count: 4 },
      { column: "city", count: 1 },
    ]);
    expect(await plan.changes.pairs(db.context(), "email", 2)).toEqual([
      { new: null, count: 4 },
      { old: "e1", new: null, count: 1 },
    ]);
    expect(await listed(plan)).toHaveLength(7);
    expect(await listed(plan, { kinds: ["inserted", "deleted"] })).toEqual(["deleted 6", "inserted 11"]);
    expect(await listed(plan, { column: "city", old: "Tartu" })).toEqual(["updated 5"]);
    expect(await listed(plan, { keyText: "1" })).toEqual(["updated 1", "inserted 11"]);
    const rows = plan.changes.rows({ key: ["5"] });
    expect(rows.fields.map(({ name }) => name)).toEqual([
      "change",
      "at",
      "changed",
      "id",
      "old_email",
      "new_email",
      "old_city",
      "new_city",
    ]);
    expect(await rows.page(db.context(), 0, 9)).toEqual([
      ["updated", plan.summary.at, "city", "5", "e5", "e5", "Tartu", "Porto"],
    ]);
  });

  test("writes all but the keys left out, notes how many, and leaves no table behind", async () => {
    const shop = await brokenFeed();
    const temporary = () => db.rows("SELECT count(*) FROM pg_class WHERE relpersistence = 't'");
    const before = await temporary();
    const plan = await shop.plan();
    await plan.leaveOut(db.context(), { column: "email", new: null }, true);
    expect(await plan.leaveOut(db.context(), { key: ["4"] }, false)).toMatchObject({
      leftOut: 3,
      counts: { updated: 2, unchanged: 4 },
    });
    expect(await listed(plan, { leftOut: true })).toEqual(["updated 1", "updated 2", "updated 3"]);
    await applyPlan(db.context(), plan);
    await plan.dispose(db.context());
    expect(await shop.lines("SELECT DISTINCT id FROM $s.hist WHERE run_start = 2 OR run_end = 2 ORDER BY id")).toEqual([
      "4",
      "5",
      "6",
      "11",
    ]);
    expect(await shop.lines("SELECT left_out, rows_added, rows_altered FROM $s.yore_runs WHERE run = 2")).toEqual([
      "3 3 3",
    ]);
    expect(await temporary()).toEqual(before);
  });

  test("--leave-out reads the new values, so a delete matches only by its key", async () => {
    const shop = await brokenFeed();
    expect((await shop.plan({ leaveOut: "email IS NULL" })).summary).toMatchObject({
      leftOut: 4,
      counts: { deleted: 1 },
    });
    expect((await shop.plan({ leaveOut: "id = 6 -- why not" })).summary).toMatchObject({
      leftOut: 1,
      counts: { deleted: 0 },
    });
    expect((await refusal(shop.plan({ leaveOut: "true); DROP TABLE x; --" }))).codes).toEqual(["bad_leave_out"]);
  });

  test.each(["standard", "bis", "datasqill"])("shows a key's timeline before and after, in %s", async (layout) => {
    const shop = await brokenFeed({ layout });
    const cities = async (options, more = {}) => {
      const { before, after } = await (await shop.plan(options, more)).timelines(db.context(), ["5"]);
      return [before, after].map(({ versions }) => versions.map(({ values }) => values[1]).join());
    };
    expect(await cities({})).toEqual(["Tartu", "Tartu,Porto"]);
    expect(await cities({ at: day(2), until: day(3) })).toEqual(["Tartu", "Tartu,Porto,Tartu"]);
    expect(await cities({}, { target: "$s.other" })).toEqual(["", "Porto"]);
  });

  test("prints SQL that does what apply does", async () => {
    const shop = await brokenFeed();
    const plan = await shop.plan({ at: day(2) });
    const sql = plan.sql();
    await plan.dispose(db.context());
    await db.exec(`BEGIN; ${sql} COMMIT`);
    expect((await shop.apply()).counts.unchanged).toBe(10);
  });

  test("writes nothing when the answer is no", async () => {
    const shop = await brokenFeed();
    expect((await refusal(applyPlan(db.context({ confirm: async () => false }), await shop.plan()))).codes).toEqual([
      "declined",
    ]);
    expect(await shop.dump()).toHaveLength(10);
  });
});

describe("an undo", () => {
  test("is previewed as the reverse of its run", async () => {
    const shop = await brokenFeed({ layout: "datasqill" });
    const before = await shop.dump();
    await shop.apply({ at: day(2) });
    const plan = await planUndo(db.context(), { target: `${shop.schema}.hist` });
    expect(plan.summary).toMatchObject({
      kind: "undo",
      undoes: [2],
      counts: { inserted: 1, updated: 5, deleted: 1 },
      rows: { added: 0, altered: 6, removed: 7 },
    });
    expect(await listed(plan, { column: "city", new: "Tartu" })).toEqual(["updated 5"]);
    expect((await plan.timelines(db.context(), ["5"])).after.versions).toHaveLength(1);
    await applyPlan(db.context(), plan);
    expect(await shop.dump()).toEqual(before);
    await applyPlan(db.context(), await planUndo(db.context(), shop.definition()));
    expect(await shop.dump()).toEqual([]);
    expect((await refusal(shop.undo())).codes).toEqual(["nothing_to_undo"]);
  });

  test("is refused where someone else has changed its keys, and only there", async () => {
    const shop = await brokenFeed();
    await shop.apply();
    await shop.exec("UPDATE $s.hist SET city = 'Bonn' WHERE id IN (5, 9) AND run_start = 1");
    expect((await refusal(shop.undo())).message).toContain("changed 1 key that it wrote (id = 5)");
    await shop.exec("UPDATE $s.hist SET city = 'Tartu' WHERE id = 5 AND run_start = 1");
    await shop.undo();
    expect((await refusal(shop.undo())).codes).toEqual(["changed_since_run"]);
  });

  test("walks back 20 writing runs, on data that grows with the rows altered", async () => {
    const shop = await brokenFeed();
    const [[undoTable]] = await shop.rows(
      "SELECT oid::regclass FROM pg_class WHERE relname ~ '^yore_undo' AND relkind = 'r' AND relnamespace = '$s'::regnamespace",
    );
    expect(await shop.lines(`SELECT count(*) FROM ${undoTable}`)).toEqual(["1"]);
    for (let run = 2; run <= 21; run++)
      await shop.apply({}, { query: `SELECT 1 AS id, 'e${run}' AS email, 'x' AS city`, with_delete: false });
    expect(await shop.lines(`SELECT min(run), count(*) FROM ${undoTable}`)).toEqual(["2 60"]);
    for (let run = 21; run >= 2; run--) expect((await shop.undo()).undoes).toEqual([run]);
    expect((await refusal(shop.undo())).codes).toEqual(["undo_data_gone"]);
  });
});

describe("the ledger", () => {
  test("is found from the target once ledger_schema has placed it", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id");
    await shop.apply({}, { ledger_schema: "audit" });
    await shop.apply();
    expect(await shop.lines("SELECT count(*), to_regclass('$s.yore_runs') FROM audit.yore_runs")).toEqual(["2 -"]);
    expect((await refusal(shop.apply({}, { ledger_schema: "other" }))).codes).toEqual(["ledger_moved"]);
  });

  test.each(["DROP TABLE $s.hist", "TRUNCATE $s.hist"])("starts a target afresh after %s", async (sql) => {
    const shop = await brokenFeed();
    await shop.apply({ at: day(9) });
    await shop.exec(sql);
    expect((await shop.apply({ at: day(5) }, { key_columns: ["id", "city"] })).until).toBeNull();
    expect((await shop.undo()).undoes).toEqual([3]);
    expect((await refusal(shop.undo())).codes).toEqual(["nothing_to_undo"]);
  });

  test("of a newer format is refused", async () => {
    const shop = await brokenFeed();
    await shop.exec("UPDATE $s.yore_runs SET format = 99");
    expect((await refusal(shop.apply())).codes).toEqual(["newer_format"]);
  });
});
