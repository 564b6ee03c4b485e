import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down, up } = keys;

/** Three gold customers. The load of February made two of them tin, and that of March made one silver. */
async function customers() {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(
    `CREATE TABLE ${s}.customer AS SELECT n AS id, 'gold' AS tier, 1.5::numeric(4, 2) AS fee FROM generate_series(1, 3) n`,
  );
  user.define("customer", `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\n`);
  await user.apply("customer", "--at", "2024-01-01");
  await db.exec(`UPDATE ${s}.customer SET tier = 'tin' WHERE id < 3`);
  await user.apply("customer", "--at", "2024-02-01");
  await db.exec(`UPDATE ${s}.customer SET tier = CASE id WHEN 1 THEN 'silver' ELSE 'gold' END`);
  await user.apply("customer", "--at", "2024-03-01");
  const yore = user.open();
  await yore.sees("customer", "up to date");
  const versions = async () =>
    (await db.rows(`SELECT id, valid_from::date, tier FROM ${s}.history ORDER BY 1, 2`)).map((row) => row.join(" "));
  return { yore, versions };
}

test("a version's value and date are edited on the timeline, and drawn as they are typed", async () => {
  const { yore, versions } = await customers();
  await yore.press(`t1${enter}`, "3 versions");
  await yore.press(`${up}e`, "Version 2 of 3", "▸ tier");
  await yore.press("gold", "was tin", "2 versions");
  await yore.press(`${down}1.555`, "would turn 1.555 into 1.56");
  await yore.press("\x12", without("would turn"));
  await yore.press(`${down}typo${down}${down}2024-02-15`, "was 2024-03-01", /2024-02-15 → open/);
  await yore.press(enter, "Correct ", "note  typo");
  await yore.press("a", "Apply this correction?");
  await yore.press("y", "Run 4 corrected");
  await yore.press(esc, "Timeline", "2 versions", without("Correct"));
  expect((await versions()).slice(0, 2)).toEqual(["1 2024-01-01 gold", "1 2024-02-15 silver"]);

  await yore.press("x", "- 1 deleted", "The next load would change it back");
});

test("a retraction asks how far it reaches, where a later load need not have listed every key", async () => {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(`CREATE TABLE ${s}.item AS SELECT 1 AS id, 'gold' AS tier`);
  user.define("item", `target: ${s}.history\nsource: ${s}.item\nkey_columns: [id]\nwith_delete: false\n`);
  await user.apply("item", "--at", "2024-01-01");
  await db.exec(`UPDATE ${s}.item SET tier = 'tin'`);
  for (const at of ["2024-02-01", "2024-03-01"]) await user.apply("item", "--at", at);
  const yore = user.open();
  await yore.sees("up to date");
  await yore.press("r", "3 runs");
  await yore.press(`${down}x`, "Retract run 2: how far?", "run 3 loaded without deletes", "▸ They listed those keys");
  await yore.press(`${enter}${enter}`, "tin → gold");
  await yore.press("a", "Retract run 2?");
  await yore.press("y", "Run 4 retracted run 2");
  expect(await db.rows(`SELECT tier, valid_from::date FROM ${s}.history ORDER BY 2`)).toEqual([
    ["gold", "2024-01-01"],
    ["tin", "2024-03-01"],
  ]);
});

test("in Runs the keys act on the run under the cursor, and an old load is retracted", async () => {
  const { yore, versions } = await customers();
  await yore.press("r", "3 runs");
  await yore.press(`${down}u`, "run 3 is next. x retracts run 2");
  await yore.press("b", "Restate run 2");
  await yore.press(esc, without("Restate run 2"));
  await yore.press("x", "Retract run 2");
  await yore.press(`bad feed${enter}`, "~ 2 changed", "tin → gold");
  await yore.press("a", "Retract run 2?");
  await yore.press("y", "Run 4 retracted run 2");
  expect(await versions()).toEqual([
    "1 2024-01-01 gold",
    "1 2024-03-01 silver",
    "2 2024-01-01 gold",
    "3 2024-01-01 gold",
  ]);
  await yore.press(esc, "4 runs", /#2 .*retracted/, "bad feed");
  await yore.press("gu", "Undo run 4");
});
