import { describe, expect, test } from "vitest";
import { lineagesOf, rivalsAmong } from "../../src/commands/lineage.ts";
import { mendUnattended } from "../../src/commands/mend.ts";
import { repairing } from "../../src/commands/repair.ts";
import { day, history, refusal, workshop } from "../history/engine/workshop.ts";
import { mends } from "../history/mend/mends.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const SOURCE = "CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS v;";
const COLUMNS = "id int, v text, valid_from date, valid_to date";
const UPPER = { from: "start", set: [{ column: "v", sql: "upper(v)" }] };

describe("a column that only the target has", () => {
  async function adopted(column: string, values: string[], options = {}) {
    const shop = await workshop(
      db,
      `${SOURCE} CREATE TABLE $s.hist (${COLUMNS}, own ${column});
       INSERT INTO $s.hist VALUES (1, 'a', '${day(1)}', '${day(2)}', '${values[0]}'), (1, 'a', '${day(2)}', NULL, '${values[1]}')`,
      options,
    );
    await shop.apply({ at: day(3) });
    const repair = async (merge: boolean) =>
      mendUnattended(db.context(), await repairing(db.context(), shop.definition(), { merge }));
    return { shop, repair, ...mends(db, shop) };
  }

  test.each([
    ["text DEFAULT 'x'", {}],
    ["numeric(3) NOT NULL DEFAULT 0", {}],
    ["text", { exclude_columns: ["own"] }],
    ["text", { on_missing_column: "keep" }],
    ["text", { data_columns: ["v"] }],
  ])("keeps its history through a correction and a repair: %s %j", async (column, options) => {
    const { shop, repair, correct } = await adopted(column, ["1", "2"], options);
    await correct(UPPER);
    expect((await refusal(repair(true))).codes).toEqual(["nothing_to_repair"]);
    expect(await history(shop, "v, own")).toEqual(["A 1 1 2", "A 2 2 -"]);
    await shop.exec(`UPDATE $s.hist SET valid_from = '${day(1)}', valid_to = NULL`);
    expect((await refusal(repair(false))).message).toContain("rows of one start disagree");
  });

  test("is not stretched back over a restated version, which takes the default", async () => {
    const { shop } = await adopted("text DEFAULT 'x'", ["1", "2"]);
    await shop.exec("UPDATE $s.hist SET v = 'b' WHERE own = '1'");
    await shop.apply({ at: day(1) });
    expect(await history(shop, "v, own")).toEqual(["a x 1 2", "a 2 2 -"]);
  });

  test.each(["now()", "(now() AT TIME ZONE 'UTC')", "current_date"])("parts no versions if it is %s", async (stamp) => {
    const { shop, correct } = await adopted(`timestamp DEFAULT ${stamp}`, [day(1), day(2)]);
    await correct(UPPER);
    expect(await history(shop)).toEqual(["1 A 1 -"]);
  });
});

test("a row with values that only a child table has is not removed, until the target has that column", async () => {
  const shop = await workshop(
    db,
    `${SOURCE} CREATE TABLE $s.hist (${COLUMNS}); CREATE TABLE $s.old (why text) INHERITS ($s.hist);
     INSERT INTO $s.old VALUES (1, 'b', '${day(1)}', '${day(2)}', 'audit')`,
  );
  await shop.apply({ at: day(2) });
  const remove = () => mends(db, shop).correct({ keys: [["1"]], from: day(1), to: day(2), delete: true });
  expect((await refusal(remove())).message).toContain("values of why no undo could bring back");
  await shop.exec("ALTER TABLE $s.hist ADD why text");
  await shop.apply({ at: day(3) }, { exclude_columns: ["why"] });
  await remove();
  await shop.undo();
  expect(await history(shop, "v, why")).toEqual(["b audit 1 2", "a - 2 -"]);
});

describe("a part of a table as a target", () => {
  const parted = (by: string) =>
    `CREATE TABLE $s.whole (${COLUMNS}) PARTITION BY LIST (${by}); CREATE TABLE $s.hist PARTITION OF $s.whole DEFAULT`;
  const inheriting = `CREATE TABLE $s.whole (${COLUMNS}); CREATE TABLE $s.hist () INHERITS ($s.whole)`;

  test.each(["valid_from", "(valid_to IS NULL)"])("is refused where %s parts a key's versions", async (by) => {
    const shop = await workshop(db, SOURCE + parted(by));
    expect((await refusal(shop.apply())).message).toContain("is a part of");
  });

  test.each([parted("id"), inheriting])("is a history of its own, unless the whole is one: %s", async (tables) => {
    const [own, shared] = [await workshop(db, SOURCE + tables), await workshop(db, SOURCE + tables)];
    expect((await own.apply()).counts.inserted).toBe(1);
    await shared.apply({ at: day(1) }, { target: "$s.whole" });
    expect((await refusal(shared.apply())).message).toContain("is a part of");
  });
});

test.each([
  ["public.hist", '"public".Hist', 2],
  ["public.hist", "hist", 2],
  ["dwh.hist", "hist", 0],
  ["dwh.hist", "mart.hist", 0],
])("among definitions for %s and %s, from two sources, there are %i rivals", async (one, other, rivals) => {
  const shop = await workshop(db);
  const files = [[shop.definition({ target: one })], [shop.definition({ target: other, source: "old" })]];
  expect(rivalsAmong(files, (file) => file, await lineagesOf(db.context(), files)).size).toBe(rivals);
});
