import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { mendUnattended, planMend } from "../../../src/commands/mend.ts";
import { renaming } from "../../../src/commands/rename.ts";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { withColumnRenamed } from "../../../src/definition/edit.ts";
import { useDatabase } from "../../support/database.ts";
import { fillSource, setUp, shapes } from "./shapes.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();

const table = (shop: Workshop, name = "hist") => ({ target: `${shop.schema}.${name}` });
const rename = async (history, names, context = db.context()) =>
  (await mendUnattended(context, await renaming(context, history, names))).summary;
const undo = (history) => undoUnattended(db.context(), history);

test.each(shapes)(
  "$name: loads, reading and undo carry on after a column, a key and the table are renamed",
  async (shape) => {
    const shop = await setUp(db, shape, { withDelete: true, ignore: true, inplace: false });
    const row = { id: "k", a: "x", b: "1", note: "n", tag: "t" };
    await fillSource(shop, [row]);
    await shop.apply({ at: day(1) });
    const first = await shop.dump();
    await fillSource(shop, [{ ...row, a: "y", note: "m" }]);
    await shop.apply({ at: day(2) });

    for (const [from, to] of [
      ["a", "Level"],
      ["id", "code"],
      ["note", "remark"],
    ])
      await rename(table(shop), { from, to });
    await rename(table(shop), { table: "kept" });
    await shop.exec(`ALTER TABLE $s.src RENAME a TO "Level"; ALTER TABLE $s.src RENAME id TO code; ALTER TABLE $s.src RENAME note TO remark;
    UPDATE $s.src SET "Level" = 'z'`);
    const now = { target: "$s.kept", key_columns: ["code"], ignore_columns: ["remark"] };
    expect((await shop.apply({ at: day(3) }, now)).counts.updated).toBe(1);
    const kept = table(shop, "kept");
    const { keyColumns, versions } = await timeline(db.context(), kept, ["k"]);
    expect([keyColumns, versions.map(({ changed }) => changed)]).toEqual([["code"], [[], ["Level"], ["Level"]]]);
    expect([(await runs(db.context(), kept)).length, (await check(db.context(), kept)).findings]).toEqual([7, []]);

    for (const history of [kept, kept, table(shop), table(shop), table(shop), table(shop)]) await undo(history);
    expect(await shop.dump()).toEqual(first);
  },
);

async function customers() {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'gold' AS tier, 'x' AS city");
  await shop.apply({ at: day(1) });
  return shop;
}

test.each([
  ["tier", {}],
  ["id", { key_columns: ["fresh"] }],
])("%s, renamed by hand on both sides, is picked up", async (from, more) => {
  const shop = await customers();
  await shop.exec(`ALTER TABLE $s.src RENAME ${from} TO fresh; ALTER TABLE $s.hist RENAME ${from} TO fresh`);
  expect((await refusal(shop.apply({ at: day(2) }, more))).message).toContain("yore rename");
  const context = db.context();
  const plan = await planMend(context, await renaming(context, shop.definition(), { from, to: "fresh" }));
  expect(plan.sql()).not.toContain("RENAME COLUMN");
  await plan.write(context, 5);
  expect((await shop.apply({ at: day(2) }, more)).counts).toMatchObject({ unchanged: 1, updated: 0 });
  expect((await refusal(rename(table(shop), { from, to: "fresh" }))).codes).toEqual(["unknown_column"]);
});

test("names that are taken, technical or unknown are refused", async () => {
  const shop = await customers();
  const codeOf = async (names) => (await refusal(rename(table(shop), names))).codes.join();
  for (const to of ["city", "CITY", "valid_to", "tier", "", "x".repeat(64)])
    expect(await codeOf({ from: "tier", to })).toBe("bad_rename");
  expect(await codeOf({ from: "valid_to", to: "x" })).toBe("bad_rename");
  expect(await codeOf({ from: "tire", to: "city" })).toBe("unknown_column");
  expect(await codeOf({ table: "src" })).toBe("bad_rename");

  await shop.exec("ALTER TABLE $s.hist RENAME TO moved");
  const { message } = await refusal(rename(table(shop), { table: "moved" }));
  await shop.exec(/ALTER TABLE.*/.exec(message)[0]);
  await rename(table(shop), { table: "moved" });
  expect(await runs(db.context(), table(shop, "moved"))).toHaveLength(2);
});

test("a table moves to another schema with its memory, and a role under its policy can still undo", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS a, t::timestamptz FROM unnest('{${day(1)},${day(5)}}'::text[]) t`,
    { event_time: "t" },
  );
  await shop.apply();
  const runner = await db.role();
  await shop.exec(`ALTER TABLE $s.hist ENABLE ROW LEVEL SECURITY; ALTER TABLE $s.hist OWNER TO ${runner.name};
    GRANT USAGE ON SCHEMA $s TO ${runner.name}; GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA $s TO ${runner.name}`);
  const target = `${shop.schema}_new.kept`;
  await rename(table(shop), { table: target });
  await shop.exec(
    `GRANT USAGE ON SCHEMA ${shop.schema}_new TO ${runner.name}; TRUNCATE $s.src; INSERT INTO $s.src VALUES (1, 'b', '${day(3)}')`,
  );
  await shop.apply({}, { target });
  const values = () => shop.lines(`SELECT a FROM ${target} ORDER BY valid_from`);
  expect(await values()).toEqual(["a", "b", "a"]);
  await undoUnattended(db.context({ warehouse: await db.connect(runner.url) }), { target });
  expect(await values()).toEqual(["a"]);
});

test.each([
  [
    "key_columns: [id, tier] # why\nupdated_at: tier\n",
    ["level"],
    "key_columns: [id, level] # why\nupdated_at: level\n",
  ],
  ["ignore_columns: [TIER]\n", ["tier"], "ignore_columns: [level]\nrename:\n  tier: level\n"],
  ["rename: {Stufe: tier}\ntypes: {tier: text}\n", ["tier"], "rename: {Stufe: level}\ntypes: {level: text}\n"],
  ["rename: {level: tier}\n", ["tier"], ""],
])("a definition follows the new name: %j", (before, inSource, after) => {
  const head = "target: h\nsource: s\n";
  expect(withColumnRenamed(head + before, ["tier", "level"], (name) => inSource.includes(name))).toBe(head + after);
});
