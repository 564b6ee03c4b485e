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
