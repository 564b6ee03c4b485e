import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down, tab, ctrlU } = keys;

async function customers({ loaded = true } = {}) {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(`CREATE TABLE ${s}.customer AS SELECT n AS id, 'bonn' AS city FROM generate_series(1, 4) n`);
  user.define("customer", `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\n`);
  if (loaded) await user.apply("customer", "--at", "2024-01-01");
  return { s, user, lines: async (sql: string) => (await db.rows(sql)).map((row) => row.join(" ")) };
}

test("! offers the options that a blocker names, and plans again with the one that is set", async () => {
  const { s, user } = await customers();
  await db.exec(`INSERT INTO ${s}.customer VALUES (5, 'kiel'), (5, 'kiel')`);
  const yore = user.open();
  await yore.sees("1 blocked", "enter preview  d edit", without("a apply"));
  await yore.press(enter, "b shows the rows concerned", "! fix it", without("e export"));
  await yore.press("b!", "set key_columns", "set event_time", "set duplicates");
  await yore.press(`G${enter}gj${enter}`, "+ 1 new", "a apply", "w saves it");
  await yore.press(`w${enter}`, "Saved");
  expect(user.read("histories/customer.yaml")).toContain("duplicates: identical");
});

test("! leads from a damaged key to the repair", async () => {
  const { s, user } = await customers();
  await db.exec(`DROP INDEX ${s}.ix_history_4_open_key; DROP INDEX IF EXISTS ${s}.ix_history_4_key;
    INSERT INTO ${s}.history SELECT * FROM ${s}.history WHERE id = 1; UPDATE ${s}.customer SET city = 'kiel'`);
  const yore = user.open();
  await yore.sees("1 blocked");
  await yore.press(enter, "! repair the history");
  await yore.press("!", "Preview › Repair", "1 removed");
});

test("in Define, ! sets the option that a file needs", async () => {
  const user = desk(db.url);
  writeFileSync(join(user.cwd, "stock.csv"), "id,name\n1,A\n2\n3,C\n");
  const yore = user.open();
  await yore.sees("Browse");
  await yore.press(`nG${enter}stock.csv${enter}`, "! set ragged_rows");
  await yore.press(`!gj${enter}`, "ragged_rows: pad", "✓ unique", without("✗"));
});

test("M corrects many keys, and a note in its preview keeps the keys that were left out", async () => {
  const { s, user, lines } = await customers();
  const yore = user.open();
  await yore.sees("up to date");
  await yore.press(`Mj${enter}ci`, /Column +ci.*\n.* city .*\n.*Value/);
  await yore.press(`${tab}${down}upper(cty)${enter}`, 'column "cty" does not exist');
  await yore.press(`${ctrlU}upper(city)${down}id < 4${enter}`, "~ 3 changed", "bonn → BONN", without("unchanged"));
  await yore.press(" ", "1 left out");
  await yore.press(`mticket 9${enter}`, "note  ticket 9", "1 left out", "~ 2 changed");
  await yore.press("a", "Apply this correction?");
  await yore.press("y", "Run 2 corrected");
  expect(await lines(`SELECT id, city FROM ${s}.history ORDER BY 1`)).toEqual(["1 bonn", "2 BONN", "3 BONN", "4 bonn"]);
  await yore.press(`umwrong one${enter}`, "note  wrong one");
  await yore.press("a", "Undo run 2?");
  await yore.press("y", "Run 3 undid run 2");
  await yore.press("r", "undo of 2 · wrong one", "correction · undone · ticket 9");
});

test("an erasure offers no undo, and the run before it can be undone from Runs", async () => {
  const { s, user } = await customers();
  await db.exec(`UPDATE ${s}.customer SET city = 'kiel' WHERE id = 1`);
  await user.apply("customer");
  const yore = user.open();
  await yore.sees("up to date");
  await yore.press(`MG${enter}4${enter}`, "1 removed");
  await yore.press("a", "Type history to go ahead");
  await yore.press(`history${enter}`, "Run 3 erased", without("u undo"));
  await yore.press("ru", "An erasure cannot be undone.");
  await yore.press("ju", "Undo run 2 of", "kiel → bonn");
});

test("before a first load, the keys that read a history say why they cannot work", async () => {
  const { user } = await customers({ loaded: false });
  const yore = user.open();
  await yore.sees("first load", without("t timeline"));
  await yore.press("t", "Nothing is loaded yet. Enter previews the first load.");
  await yore.press(`${tab}A`, "esc unmark all");
  await yore.press(esc, "Browse", without("■"));
});

test("a diff takes other times, and a notice leaves no scraps beside it", async () => {
  const { user } = await customers();
  const yore = user.open();
  await yore.sees("up to date");
  await yore.press(`D${enter}`, "Nothing changed.");
  await yore.press(`o2023-01${enter}`, "+ 4 new", "Board › Changes ", "1 of 4");
  await yore.press("c", /^┗━ ! No column of an existing key changed\. ━+┛$/m);
  await yore.press(`${esc}dT`, /^ +! This role can write the target where it is\. *$/m);
});

test("on a small screen a form scrolls to its field, and keeps room for its error", async () => {
  const { user } = await customers();
  const yore = user.open({ columns: 50, rows: 14 });
  await yore.sees("yore  Board", "up to date");
  await yore.press(`b${down.repeat(8)}x${enter}`, /▸ Restate run +x/, "x is not a run's number.");
});

test("Define does not call the time of a log data", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.log AS SELECT now() AS at, 1 AS id, 'new' AS status`);
  const user = desk(db.url);
  user.define("log", `target: ${s}.history\nsource: ${s}.log\nkey_columns: [id]\nevent_time: at\n`);
  const yore = user.open();
  await yore.sees("first load");
  await yore.press("d", /▸ time +at +timestamptz/, "Time: says when the row changed");
});
