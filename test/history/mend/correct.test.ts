import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { correctionOf } from "../../../src/commands/correct.ts";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { layouts } from "../../../src/history/index.ts";
import { yore } from "../../support/cli.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "../engine/workshop.ts";
import { mends } from "./mends.ts";

const db = useDatabase();

/** Key 1 is gold, silver from the 10th, and dearer from the 20th. Key 2 never changes. */
async function prices(options = {}) {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src (id int, tier varchar(6), fee numeric(5, 2), seen text);
     INSERT INTO $s.src VALUES (1, 'gold', 1, 'a'), (2, 'gold', 2, 'a')`,
    { ignore_columns: ["seen"], ...options },
  );
  await shop.apply({ at: day(1) });
  await shop.exec("UPDATE $s.src SET tier = 'silver', seen = 'b' WHERE id = 1");
  await shop.apply({ at: day(10) });
  await shop.exec("UPDATE $s.src SET fee = 3, seen = 'c' WHERE id = 1");
  await shop.apply({ at: day(20) });
  const versions = (columns = "tier, fee, seen") =>
    shop.lines(`SELECT extract(day FROM valid_from), ${columns} FROM $s.hist WHERE id = 1 ORDER BY valid_from`);
  return { shop, versions, ...mends(db, shop) };
}

const one = { keys: [["1"]], from: day(5) };
const set = (column: string, word: string) => ({ set: [{ column, word }] });

test("only that interval and those columns change, across versions", async () => {
  const { shop, correct, versions } = await prices();
  await shop.exec("ALTER TABLE $s.hist ADD remark text DEFAULT 'none'; UPDATE $s.hist SET remark = 'kept'");
  await correct({ ...one, to: day(25), ...set("fee", "7"), note: "ticket 7" });
  expect(await versions("tier, fee, remark")).toEqual([
    "1 gold 1.00 kept",
    "5 gold 7.00 kept",
    "10 silver 7.00 kept",
    "25 silver 3.00 kept",
  ]);
  expect((await timeline(db.context(), shop.definition(), ["1"])).versions[1].note).toBe("ticket 7");
});

test("an ignored column can be corrected, and stays ignored", async () => {
  const { shop, correct, versions } = await prices();
  await correct({ ...one, to: day(10), ...set("seen", "\\N") });
  expect((await versions()).slice(0, 2)).toEqual(["1 gold 1.00 a", "5 gold 1.00 -"]);
  expect((await timeline(db.context(), shop.definition(), ["1"])).versions[1].changed).toEqual([]);
});

test("--set-sql fills a new column in old versions, after which a load has nothing to add", async () => {
  const { shop, correct, versions } = await prices();
  await shop.exec("ALTER TABLE $s.src ADD gross numeric; UPDATE $s.src SET gross = fee * 2");
  await shop.apply({ at: day(25) }, { on_new_column: "add" });
  await correct({ from: "start", set: [{ column: "gross", sql: "hist.fee * 2 -- with tax" }] });
  expect(await versions("gross")).toEqual(["1 2.00", "10 2.00", "20 6.00"]);
  expect((await shop.apply()).writes).toBe(false);
});

test("the hash of a corrected row is the one that a load gives", async () => {
  const { shop, correct } = await prices({ layout: "bis" });
  await correct({
    keys: [["2"]],
    from: day(5),
    to: day(6),
    set: [...set("tier", "silver").set, ...set("fee", "3").set],
  });
  const { hash_data } = layouts.bis.columns;
  const hashes = await shop.lines(`SELECT ${hash_data.name} FROM $s.hist WHERE tier = 'silver' AND fee = 3`);
  expect(hashes).toEqual([expect.stringMatching(/^\w{40}$/), hashes[0]]);
});

test.each([
  [set("fee", "1.005"), "value_does_not_fit", "would turn 1.005 into 1.01"],
  [set("fee", "much"), "value_does_not_fit", "rejects"],
  [set("tier", "platinum"), "value_does_not_fit", "into platin"],
  [{ set: [{ column: "fee", sql: "fee / 3" }] }, "value_does_not_fit", "would turn 0.333"],
  [set("id", "3"), "bad_correction", "part of the key"],
  [set("valid_to", day(3)), "bad_correction", "--move"],
  [set("teir", "x"), "unknown_column", "tier"],
  [{ set: [{ column: "fee", sql: "cost" }] }, "bad_correction", '"cost" does not exist'],
  [{ delete: true, where: "true); SELECT (1" }, "bad_correction", "SQL cannot be used"],
  [{ delete: true, ...set("fee", "1") }, "bad_correction", "no values to set"],
  [{ delete: true, keys: [] }, "bad_correction", "no key"],
  [{ delete: true, keys: [["9"]] }, "unknown_key", "id = 9"],
  [{ delete: true, keys: [["x"]] }, "bad_key", "cannot be a key"],
  [{ delete: true, to: day(5) }, "time_out_of_order", "not after"],
  [{ delete: true, from: "2999" }, "time_in_future", "--from"],
  [{ ...set("fee", "1"), from: "2020", to: "2021" }, "nothing_to_correct", "--like"],
])("%j is refused", async (correction, code, words) => {
  const { shop, correct } = await prices();
  const before = await shop.dump();
  expect(await refusal(correct({ ...one, ...correction }))).toEqual({
    codes: [code],
    message: expect.stringContaining(words),
  });
  expect(await shop.dump()).toEqual(before);
});

test("NULL in a NOT NULL column is a blocker", async () => {
  const { shop, correct } = await prices();
  await shop.exec("ALTER TABLE $s.hist ALTER fee SET NOT NULL");
  expect((await refusal(correct({ ...one, ...set("fee", "NULL") }))).codes).toEqual(["not_null"]);
});

test("with no end, it says whether the next load would change it back", async () => {
  const { shop, correct } = await prices();
  const notices = async (correction) => (await correct({ ...one, ...correction })).notices.join();
  expect(await notices(set("fee", "8"))).toContain("would change it back:");
  expect(await notices(set("fee", "3"))).toContain("would not change it back");
  expect(await notices({ ...set("fee", "9"), to: day(6) })).toBe("");
  expect(await notices({ keys: [], where: "true", ...set("fee", "3"), from: day(2) })).toContain(
    "would change it back:",
  );
  expect(await notices({ from: day(28), delete: true })).toContain("would change it back:");
  await shop.exec("DROP TABLE $s.src");
  expect(await notices({ keys: [["2"]], ...set("fee", "4") })).toContain("could not be read");
  const byName = correctionOf({ target: `${shop.schema}.hist` }, { keys: [["2"]], from: day(5), ...set("fee", "5") });
  expect((await mendUnattended(db.context(), byName)).summary.notices.join()).toContain("Given a definition");
});

test("a time typed to the second, as the timeline shows it, leaves no sliver", async () => {
  const { shop, correct, versions } = await prices();
  await shop.exec("UPDATE $s.src SET fee = 4 WHERE id = 1");
  await shop.apply({ at: `${day(25)} 08:00:05.25` });
  await correct({ ...one, from: `${day(25)} 08:00:05`, ...set("fee", "5") });
  expect(await versions("fee")).toEqual(["1 1.00", "10 1.00", "20 3.00", "25 5.00"]);
});

test("the shell corrects several keys, leaves one out, and saves a plan for later", async () => {
  const { shop, versions } = await prices();
  const cwd = mkdtempSync(join(tmpdir(), "yore-correct-"));
  const run = (...args: string[]) => yore([...args, "--db", db.url], { cwd });
  const words = [
    "correct",
    `${shop.schema}.hist`,
    "1",
    "2",
    "--from",
    "2024-01",
    "--to",
    "#2",
    "--set",
    "tier=a=b",
    "fee=6",
  ];
  const saved = await run(...words, "--leave-out", "id = 2", "--save", "fix.plan", "--json");
  expect(JSON.parse(saved.stdout)).toMatchObject({ saved: "fix.plan", left_out: 1 });
  expect((await versions())[0]).toBe("1 gold 1.00 a");
  expect((await run("apply", "--plan", "fix.plan", "--yes")).code).toBe(0);
  expect((await versions())[0]).toBe("1 a=b 6.00 a");
  expect(JSON.parse((await run(...words, "--yes", "--json")).stdout)).toMatchObject({ run: 5, kind: "correct" });
  expect(await shop.lines("SELECT tier FROM $s.hist WHERE id = 2 ORDER BY valid_from")).toEqual(["a=b", "gold"]);
});

test("SQL that returns a set is no value for a version", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'a b' AS v");
  await shop.apply();
  const set = [{ column: "v", sql: "regexp_split_to_table(v, ' ')" }];
  expect((await refusal(mends(db, shop).correct({ from: "start", set }))).codes).toEqual(["bad_correction"]);
});
