import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { mends } from "../mend/mends.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();

const LOG = `CREATE TABLE $s.src (id int, v text, at date, op text);
  INSERT INTO $s.src VALUES (1, 'a', '${day(1)}', 'I'), (1, 'b', '${day(10)}', 'U'), (1, 'c', '${day(20)}', 'U')`;
const asLog = { event_time: "at", deleted_when: "op = 'D'" };
const history = (shop: Workshop) =>
  shop.lines("SELECT v, extract(day FROM valid_from), extract(day FROM valid_to) FROM $s.hist ORDER BY valid_from");

test("a batch of nothing but deletes may lack the other columns", async () => {
  const shop = await workshop(db, LOG, asLog);
  await shop.apply();
  await shop.exec(`DELETE FROM $s.src; ALTER TABLE $s.src DROP v; INSERT INTO $s.src VALUES (1, '${day(15)}', 'D')`);
  expect((await shop.apply()).notices).toEqual([]);
  expect(await history(shop)).toEqual(["a 1 10", "b 10 15", "c 20 -"]);

  await shop.exec(`INSERT INTO $s.src VALUES (1, '${day(25)}', 'U')`);
  expect((await refusal(shop.apply())).codes).toEqual(["missing_column"]);
});

test.each([{}, { event_order: ["op"] }])("a correction outlasts repeats of a log, and says so: %j", async (order) => {
  const shop = await workshop(db, LOG, { ...asLog, ...order });
  await shop.exec(`INSERT INTO $s.src VALUES (1, 'c', '${day(22)}', 'U'), (1, NULL, '${day(26)}', 'D')`);
  await shop.apply();
  const correct = async (from: number, to?: number, more = {}) => {
    const set = [{ column: "v", value: `x${from}` }];
    const { notices } = await mends(db, shop).correct({
      keys: [["1"]],
      from: day(from),
      to: to && day(to),
      set,
      ...more,
    });
    return [notices.join().includes("would change it back"), (await shop.apply()).writes];
  };
  for (const [from, to] of [[2, 5], [10, 12], [21], [9, 11]]) expect(await correct(from, to)).toEqual([false, false]);
  expect(await correct(25, undefined, { like: day(1) })).toEqual([false, false]);
  const corrected = ["a 1 2", "x2 2 5", "a 5 9", "x9 9 11", "x10 11 12", "b 12 20", "c 20 21", "x21 21 25"];
  expect(await history(shop)).toEqual([...corrected, "x25 25 -"]);

  await shop.exec(`UPDATE $s.src SET v = 'back', op = 'U' WHERE op = 'D'`);
  expect(await correct(26)).toEqual([true, true]);
  expect(await history(shop)).toEqual([...corrected, "x25 25 26", "back 26 -"]);
});

test.each([
  ["c", 15, ["a 1 10", "c 10 15", "late 15 20", "c 20 -"]],
  ["a", 5, ["a 1 5", "late 5 10", "a 10 20", "c 20 -"]],
])("a late event stops at a boundary that a correction to %s merged away", async (value, at, expected) => {
  const shop = await workshop(db, LOG, asLog);
  await shop.apply();
  await mends(db, shop).correct({ keys: [["1"]], from: day(10), to: day(20), set: [{ column: "v", value }] });
  await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src VALUES (1, 'late', '${day(at)}', 'U')`);
  await shop.apply();
  expect(await history(shop)).toEqual(expected);
});

test.each([
  [{ on_missing_column: "keep" }, "c"],
  [{ on_missing_column: "null" }, "-"],
  [{ exclude_columns: ["v"] }, "-"],
])("a log that has lost a column leaves its earlier values alone: %j", async (lost, last) => {
  const shop = await workshop(db, `${LOG}; ALTER TABLE $s.src ADD w int DEFAULT 1`, asLog);
  await shop.apply();
  await shop.exec(`ALTER TABLE $s.src DROP v; INSERT INTO $s.src VALUES (1, '${day(25)}', 'U', 2)`);
  await shop.apply({}, lost);
  expect(await history(shop)).toEqual(["a 1 10", "b 10 20", "c 20 25", `${last} 25 -`]);
  expect((await shop.apply({}, lost)).writes).toBe(false);
});

test.each(["keep", "null"])("so does a backfill that lacks it, with %s", async (lost) => {
  const shop = await workshop(
    db,
    `${LOG}; ALTER TABLE $s.src ADD w int DEFAULT 1; UPDATE $s.src SET w = 2 WHERE v = 'c'`,
  );
  await shop.apply({ atColumn: "at" }, { exclude_columns: ["op"] });
  await shop.apply({ at: day(15) }, { query: "SELECT 1 AS id, 2 AS w", on_missing_column: lost });
  expect(await history(shop)).toEqual(["a 1 10", "b 10 15", "b 15 20", "c 20 -"]);
});

test("a replay of rows that are no snapshots points to event_time and updated_at", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT g AS id, 'a' AS v, date '${day(1)}' + g AS at FROM generate_series(1, 20) g`,
  );
  const { codes, message } = await refusal(shop.apply({ atColumn: "at" }, {}, false));
  expect(codes).toEqual(["too_many_deletes"]);
  expect(message).toMatch(/19 of 20 loads.*event_time: at.*updated_at: at/s);
  for (const option of ["event_time", "updated_at"]) {
    const { counts } = await shop.apply({}, { target: `$s.${option}`, [option]: "at" }, false);
    expect(counts).toMatchObject({ inserted: 20, deleted: 0 });
  }
});

test("a batch that changes no row is pending until it is remembered, and is undone by itself", async () => {
  const shop = await workshop(db, LOG, asLog);
  await shop.apply();
  const send = (value: string, at: number) =>
    shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src VALUES (1, '${value}', '${day(at)}', 'U')`);
  await send("c", 28);
  expect((await shop.apply()).writes).toBe(true);
  expect((await shop.apply()).writes).toBe(false);
  await shop.undo();
  await send("d", 25);
  await shop.apply();
  expect(await history(shop)).toEqual(["a 1 10", "b 10 20", "c 20 25", "d 25 -"]);
});

test("batches of JSON may lack the mark of a delete, or all but that", async () => {
  const file = join(process.env.YORE_HOME as string, "events.jsonl");
  const log = { source: null, file, event_time: "at", deleted_when: "gone", types: { gone: "boolean" } };
  const shop = await workshop(db, "", log);
  for (const event of [
    { at: day(1), v: "a" },
    { at: day(9), gone: true },
    { at: day(5), v: "b" },
  ]) {
    writeFileSync(file, JSON.stringify({ id: 1, ...event }));
    await shop.apply();
  }
  expect(await history(shop)).toEqual(["a 1 5", "b 5 9"]);
});
