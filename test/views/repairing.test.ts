import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys } from "./terminal.ts";

const db = useDatabase();
const { enter } = keys;

async function customers() {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(
    `CREATE TABLE ${s}.customer AS SELECT n AS id, 'tier ' || n AS tier, n || '@example.org' AS email FROM generate_series(1, 6) n`,
  );
  user.define(
    "customer",
    `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\ndata_columns: [tier, email]\n`,
  );
  await user.apply("customer", "--at", "2024-01-01");
  return { s, user, lines: async (sql: string) => (await db.rows(sql)).map((row) => row.join(" ")) };
}

test("from a finding to a repair, picking one of two rows of one start", async () => {
  const { s, user, lines } = await customers();
  await db.exec(`DROP INDEX ${s}.ix_history_4_open_key; DROP INDEX IF EXISTS ${s}.ix_history_4_key;
    INSERT INTO ${s}.history SELECT id, CASE id WHEN 1 THEN tier ELSE 'vip' END, email, valid_from, valid_to, reason_start
    FROM ${s}.history WHERE id < 4`);
  const yore = user.open();
  await yore.sees("customer");
  await yore.press("c", "3 rows have an open period", "r repair");
  await yore.press(
    "r",
    "Which row is right for id = 2?",
    "1 of 2",
    /tier +≠ +tier 2 +vip/,
    /email +2@example.org +2@example.org/,
  );
  await yore.press(`l${enter}`, "Which row is right for id = 3?");
  await yore.press("s", "Repair", "1 key is left unrepaired");
  await yore.press("a", "Apply this repair?");
  await yore.press("y", "Run 2 repaired");
  expect(await lines(`SELECT id, tier FROM ${s}.history WHERE id < 4 ORDER BY 1, 2`)).toEqual([
    "1 tier 1",
    "2 vip",
    "3 tier 3",
    "3 vip",
  ]);
});

test("a key is erased from its timeline, once the table's name is typed", async () => {
  const { s, user, lines } = await customers();
  const yore = user.open();
  await yore.sees("customer", "up to date");
  await yore.press(`t4${enter}`, "Timeline", "4@example.org");
  await yore.press("X", "Erase from", "id=4");
  await yore.press(enter, "1 removed", "cannot be undone", "Erase there too.", /4 +2024-01-01 +tier 4/);
  await yore.press("a", "Type history to go ahead");
  await yore.press(`histor${enter}`, "not the table's name");
  await yore.press(`y${enter}`, "Run 2 erased");
  expect(await lines(`SELECT id FROM ${s}.history ORDER BY 1`)).toEqual(["1", "2", "3", "5", "6"]);
});

test("one key accepts a likely rename, and the definition follows", async () => {
  const { s, user } = await customers();
  await db.exec(`ALTER TABLE ${s}.customer RENAME email TO mail`);
  user.define("customer", `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\n`);
  const yore = user.open();
  await yore.sees("customer");
  await yore.press("p", "has lost email and gained mail", "! rename email to mail");
  await yore.press("b", "nothing can be applied yet", "! rename email to mail");
  await yore.press("!", "enames email → mail");
  await yore.press("a", "Apply this rename?");
  await yore.press("y", "Run 2 renamed");
  await yore.press(enter, "up to date");
});

test("the table is renamed from the menu, and its runs and undo follow", async () => {
  const { s, user } = await customers();
  const yore = user.open();
  await yore.sees("customer", "up to date");
  await yore.press("M", "Merge equal versions");
  await yore.press(`/rename the table${enter}`, "New name");
  await yore.press(`kept${enter}`, `${s}.history → ${s}.kept`);
  await yore.press("a", "Apply this rename?");
  await yore.press("y", "Run 2 renamed");
  expect(user.read("histories/customer.yaml")).toContain(`target: ${s}.kept`);
  await yore.press("u", `${s}.kept → ${s}.history`);
  await yore.press("a", "Undo run 2?");
  await yore.press("y", "Run 3 undid run 2");
  expect(user.read("histories/customer.yaml")).toContain(`target: ${s}.history`);
});
