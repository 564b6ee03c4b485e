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

test("a correction says when the log that it contradicts would be loaded over it", async () => {
  const shop = await workshop(db, LOG, asLog);
  await shop.apply();
  const correct = async (from: number, to?: number) => {
    const set = [{ column: "v", value: "x" }];
    const { notices } = await mends(db, shop).correct({ keys: [["1"]], from: day(from), to: to && day(to), set });
    const { counts } = await shop.apply();
    return [notices.join().includes("would change it back"), counts.updated > 0];
  };
  expect(await correct(2, 5)).toEqual([false, false]);
  expect(await correct(10, 12)).toEqual([true, true]);
  expect(await correct(25)).toEqual([false, false]);
  expect(await correct(20)).toEqual([true, true]);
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
