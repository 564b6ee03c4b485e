import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, workshop } from "./workshop.ts";

const db = useDatabase();

test("without deletes, a backfill stops at a snapshot of the replay that brought its key", async () => {
  const rows = "(5, 2, 'x'), (3, 1, 'a'), (6, 1, 'a'), (7, 1, 'c'), (4, 1, 'b')";
  const shop = await workshop(
    db,
    `CREATE TABLE $s.dated AS SELECT make_date(2024, 1, d) AS day, d, id, v FROM (VALUES ${rows}) r(d, id, v)`,
    { with_delete: false },
  );
  const one = (d: number) => shop.apply({ at: day(d) }, { query: `SELECT id, v FROM $s.dated WHERE d = ${d}` });
  await one(5);
  await shop.apply(
    { atColumn: "day", until: "next" },
    { query: "SELECT day, id, v FROM $s.dated WHERE d IN (3, 6, 7)" },
  );
  await one(4);
  expect(await history(shop)).toEqual(["1 a 3 4", "1 b 4 6", "1 a 6 7", "1 c 7 -", "2 x 5 -"]);
});

test("without deletes, a backfill stops at a marked delete that an earlier one has swallowed", async () => {
  const shop = await workshop(db, "", { with_delete: false, deleted_when: "gone" });
  for (const [at, gone] of [
    [3, false],
    [6, true],
    [7, false],
    [4, true],
    [5, false],
  ] as const) {
    await shop.apply({ at: day(at) }, { query: `SELECT 1 AS id, 'a' AS v, ${gone} AS gone` });
  }
  expect(await history(shop)).toEqual(["1 a 3 4", "1 a 5 6", "1 a 7 -"]);
});
