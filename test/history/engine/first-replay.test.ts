import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, workshop } from "./workshop.ts";

const db = useDatabase();

// Key 3 changes only in an ignored column, so it alone is planned, apart from the others.
test.each([
  ["id = 1", ["2 b 1 -", "3 c 1 -"]],
  ["id = 3", ["1 a 1 -", "2 b 1 -"]],
])("a first replay that leaves out %s writes every other key", async (leaveOut, versions) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT day, id, v, CASE id WHEN 3 THEN day END AS seen
     FROM (VALUES (1, 'a'), (2, 'b'), (3, 'c')) k(id, v), unnest('{${day(1)}, ${day(2)}}'::date[]) day`,
    { ignore_columns: ["seen"] },
  );
  const { counts } = await shop.apply({ atColumn: "day", leaveOut });
  expect(await history(shop)).toEqual(versions);
  expect(counts.inserted).toBe(2);
});

// A sample shows the two large snapshots, and nearly never the row between or after them.
test.each([
  ["after them", 2, 3],
  ["between them", 3, 2],
])("a snapshot of one row is replayed beside large ones, %s", async (_, large, small) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT day, id, 'a'::text AS v, repeat('-', 200) AS filler
     FROM unnest('{${day(1)}, ${day(large)}}'::date[]) day, generate_series(1, 100000) id ORDER BY day;
     INSERT INTO $s.src VALUES ('${day(small)}', 0, 'b')`,
    { exclude_columns: ["filler"], with_delete: false },
  );
  const { loads } = await shop.apply({ atColumn: "day" });
  const inserted = [1, 2, 3].map((each) => ({ 1: 100_000, [small]: 1 })[each] ?? 0);
  expect(loads.map((load) => load.inserted)).toEqual(inserted);
});

test("a row with no date is found among large snapshots", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT date '${day(1)}' AS day, id, repeat('-', 200) AS v FROM generate_series(1, 100000) id;
     INSERT INTO $s.src VALUES (NULL, 0, 'b')`,
  );
  await expect(shop.apply({ atColumn: "day" })).rejects.toThrow("Some rows have no day");
});

// One more slot is kept for rows of no snapshot, so these are the edges of a bigint and of a block.
test.each([
  [63, 1],
  [63, 2],
  [64, 1],
  [1023, 1],
  [1024, 1],
])("%i snapshots, %i days apart, give each its change", async (count, step) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT date '2010-01-01' + n * ${step} AS day, id, (CASE id WHEN 1 THEN n ELSE 0 END)::text AS v
     FROM generate_series(1, ${count}) n, generate_series(1, 2) id`,
  );
  const { counts } = await shop.apply({ atColumn: "day" });
  expect(counts).toMatchObject({ inserted: 2, updated: count - 1, deleted: 0, unchanged: count - 1 });
});
