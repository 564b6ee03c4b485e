/** A load with no preview reads less of the target than a previewed one, and must find and record the same. */
import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, refusal, workshop } from "./workshop.ts";

const db = useDatabase();

/** Four keys that have all changed once, and are about to change again. */
async function busy(id = "n") {
  const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT ${id} AS id, n, 0 AS v FROM generate_series(1, 4) n`, {
    with_delete: true,
  });
  for (const at of [day(2), day(4)]) {
    await shop.apply({ at });
    await shop.exec("UPDATE $s.src SET v = v + 1");
  }
  return shop;
}

test.for([
  ["reaches into the open version", 2, 5],
  ["lies inside the open version", 5, 6],
  ["overlaps another closed one", 1, 3],
  ["is empty", 1, 1],
  ["ends before it starts", 3, 1],
] as const)("a closed row that %s blocks its key", async ([, from, to]) => {
  const shop = await busy();
  await shop.exec(`DELETE FROM $s.hist WHERE id = 2 AND valid_from = '${day(from)}';
    INSERT INTO $s.hist (id, n, v, valid_from, valid_to, reason_start, run_start)
    VALUES (2, 2, 9, '${day(from)}', '${day(to)}', 'I', 1)`);
  const { codes, message } = await refusal(shop.apply({ at: day(8) }));
  expect(codes).toEqual(["broken_history"]);
  expect(message).toContain("1 key to be written");
  expect((await shop.apply({ at: day(8), leaveOut: "id = 2" })).counts.updated).toBe(3);
});

test.for(["n", "nullif(n, 1)", "to_json(n)", "ARRAY[n]", "md5(n::text)::uuid"])(
  "with the key %s, undo sees an edit of any row of a written key, and of no other key",
  async (id) => {
    const shop = await busy(id);
    await shop.exec(`ALTER TABLE $s.hist ADD made timestamptz DEFAULT clock_timestamp(), ADD twice int GENERATED ALWAYS AS (v * 2) STORED;
      DELETE FROM $s.src WHERE n = 3`);
    const before = await shop.dump();
    await shop.apply({ at: day(8), leaveOut: "n = 4" }, { exclude_columns: ["made", "twice"] });
    for (const row of ["n = 1 AND v = 0", "n = 2 AND v = 1", "n = 2 AND v = 2", "n = 3 AND v = 0"]) {
      await shop.exec(`UPDATE $s.hist SET v = v + 100 WHERE ${row}`);
      expect((await refusal(shop.undo())).message).toContain("1 key");
      await shop.exec("UPDATE $s.hist SET v = v - 100 WHERE v >= 100");
    }
    await shop.exec("UPDATE $s.hist SET v = v + 100 WHERE n = 4");
    await shop.undo();
    await shop.exec("UPDATE $s.hist SET v = v - 100 WHERE n = 4");
    expect(await shop.dump()).toEqual(before);
  },
);

test("the right versions are closed where a new column rewrites the table first", async () => {
  const shop = await busy();
  await shop.exec(`CREATE DOMAIN $s.positive AS int CHECK (VALUE > 0); ALTER TABLE $s.src ADD w int DEFAULT 1;
    DELETE FROM $s.src WHERE id > 1`);
  await shop.apply({ at: day(8) }, { on_new_column: "add", types: { w: "$s.positive" } });
  expect(await history(shop)).toEqual([
    ...["1 0 2 4", "1 1 4 8", "1 2 8 -"],
    ...[2, 3, 4].flatMap((id) => [`${id} 0 2 4`, `${id} 1 4 8`]),
  ]);
  await shop.undo();
  expect(await shop.lines("SELECT id, v FROM $s.hist WHERE valid_to IS NULL ORDER BY id")).toEqual([
    "1 1",
    "2 1",
    "3 1",
    "4 1",
  ]);
});

test.for(["timestamptz '2024-01-01'", "tstzrange('2024-01-01', NULL)"])(
  "a load that hashes %s in the database's zone can be undone in the history's",
  async (value) => {
    const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, 0 AS v, ${value} AS since`, {
      layout: "bis",
      time_zone: "Asia/Tokyo",
    });
    await shop.apply({ at: day(2) });
    const before = await shop.dump();
    await shop.exec("UPDATE $s.src SET v = 1");
    expect((await shop.apply({ at: day(4) })).counts.updated).toBe(1);
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  },
);
