import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down, tab } = keys;

/** Customers 1 to `count`, and a saved definition of their history. */
async function shop(count: number) {
  const user = desk(db.url);
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.customer (id int PRIMARY KEY, name text, email text, tier text);
    INSERT INTO ${s}.customer SELECT n, 'Customer ' || n, 'c' || n || '@example.org', 'bronze' FROM generate_series(1, ${count}) n`);
  user.define("customer", `target: ${s}.customer_history\nsource: ${s}.customer\nkey_columns: [id]\n`);
  return { user, s };
}

test("from a first start: connect, find a table, accept its key, preview, apply, save the definition", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.warehouse_site (city text, code text, staff int);
    INSERT INTO ${s}.warehouse_site VALUES ('Tartu', 'A', 4), ('Tartu', 'B', 4), ('Porto', 'C', 9)`);
  const user = desk(db.url);
  const yore = user.open({ args: [] });
  await yore.sees("Try the practice warehouse");
  await yore.press(`n${db.url}${enter}`, "warehouse_site");
  await yore.press(`/_site${enter}`, "Porto", "define a history");
  await yore.press("d", "key code", "✓ unique", "key_columns: [code]");
  await yore.press("p", "+ 3 new", "new table");
  await yore.press("a", "Apply this load?", db.name, "+ 3 new");
  await yore.press("y", "Run 1 applied");
  await yore.press(`w${enter}`, "Saved histories/warehouse_site.yaml");

  const saved = user.read("histories/warehouse_site.yaml");
  expect(saved).toContain(`source: ${s}.warehouse_site\n`);
  const target = /^target: (.*)$/m.exec(saved)?.[1];
  expect(await db.rows(`SELECT code FROM ${target} WHERE valid_to IS NULL ORDER BY 1`)).toEqual([["A"], ["B"], ["C"]]);
  yore.type("q");
  expect(await yore.exited).toBe(0);
  expect(yore.screen()).toContain(`Run 1 applied to ${target}`);
});

test("a feed that lost 3,900 emails is seen in the preview and left out, and the rest is applied", async () => {
  const { user, s } = await shop(5000);
  await user.apply("customer");
  await db.exec(`UPDATE ${s}.customer SET email = NULL WHERE id <= 3900;
    UPDATE ${s}.customer SET tier = 'gold' WHERE id BETWEEN 4001 AND 4150;
    UPDATE ${s}.customer SET email = 'new' || id || '@example.org' WHERE id BETWEEN 4151 AND 4200`);
  const yore = user.open();
  await yore.press(enter, "~ 4,100 changed", /email: .any value. → NULL × 3,900/);
  await yore.press(`c${tab}${enter}`, /Changes · email: .any value. → NULL/, "1 of 3,900");
  await yore.press("x", "3,900 left out", "~ 200 changed");
  await yore.press("a", "Apply this load?", "~ 200 changed", "3,900 keys");
  await yore.press("y", "Run 2 applied");
  expect(
    await db.rows(
      `SELECT count(*) FILTER (WHERE email IS NULL), count(*) FILTER (WHERE run_start = 2) FROM ${s}.customer_history`,
    ),
  ).toEqual([["0", "200"]]);
});

test("a customer known only by a former name is found, read and exported", async () => {
  const { user, s } = await shop(50);
  await db.exec(`UPDATE ${s}.customer SET name = 'Mari Kask' WHERE id = 42`);
  await user.apply("customer", "--at", "2024-01-01");
  await db.exec(`UPDATE ${s}.customer SET name = 'Mari Tamm' WHERE id = 42`);
  await user.apply("customer", "--at", "2024-07-12");
  const yore = user.open();
  await yore.press(
    `tkask${enter}`,
    "id = 42",
    "2 versions",
    "name Mari Kask → Mari Tamm",
    /2024-01-01 +→ 2024-07-12 +193 d +run 1/,
  );
  await yore.press(`Eaudit.csv${enter}`, "Wrote 2 rows to audit.csv");
  const [, first, second] = user.read("audit.csv").split(/\r?\n/);
  expect(first).toMatch(/^42,2024-01-01.*,2024-07-12.*Mari Kask/);
  expect(second).toMatch(/^42,2024-07-12.*Mari Tamm/);
  await yore.press("ko", "as of 2024-01-01");
  await yore.press(`/id = 42${enter}`, "Mari Kask", "1 of 1");
});

test("last January is backfilled from a dated copy, seen before and after, applied and undone", async () => {
  const { user, s } = await shop(20);
  await user.apply("customer", "--at", "2023-12-01");
  await user.apply("customer", "--at", "2024-03-01");
  await db.exec(`CREATE TABLE ${s}.customer_2024_01 AS TABLE ${s}.customer;
    UPDATE ${s}.customer_2024_01 SET tier = 'gold' WHERE id = 7`);
  const history = () => db.rows(`SELECT * FROM ${s}.customer_history ORDER BY id, valid_from`);
  const original = await history();
  const yore = user.open();
  await yore.press(`b2024-01-15${down}2024_01${tab}`, `${s}.customer_2024_01`);
  await yore.press(enter, "at 2024-01-15 until 2024-03-01", "the present stays as it is", "bronze → gold");
  await yore.press("t", "Versions after this plan", "3 versions", "tier gold → bronze");
  await yore.press(tab, "Versions before this plan", "1 version ");
  await yore.press(`${esc}a`, "Apply this load?");
  await yore.press("y", "Run 3 applied");
  expect(await db.rows(`SELECT tier FROM ${s}.customer_history WHERE id = 7 ORDER BY valid_from`)).toEqual([
    ["bronze"],
    ["gold"],
    ["bronze"],
  ]);
  await yore.press("ua", "Undo run 3?");
  await yore.press("y", "Run 4 undid run 3");
  expect(await history()).toEqual(original);
});

test("a definition left halfway is picked up in the next session, and Ctrl-R finds the last one's SQL", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.gadget (id int PRIMARY KEY, price int, shelf text)`);
  const user = desk(db.url);
  const yesterday = user.open();
  await yesterday.press(`:SELECT 1111 * 1111 AS answer;${enter}`, "1234321");
  await yesterday.press(`${esc}/gadget${enter}dGi`, "ignore_columns: [shelf]");
  yesterday.type("q");
  await yesterday.exited;

  const today = user.open();
  await today.sees("Drafts", "gadget");
  await today.press(enter, "› Define", "ignore_columns: [shelf]", /ignore +shelf/);
  await today.press(`:${keys.ctrlR}answ`, "SELECT 1111 * 1111 AS answer;");
  await today.press(`${keys.ctrlC}${keys.ctrlU}${esc}S`, "Drafts", "SELECT 1111");
  await today.press(`/answer${enter}${enter}${enter}`, "› REPL", "> SELECT 1111 * 1111 AS answer;");
});

test("the board leads to an applied run, its changes and a key's timeline", async () => {
  const { user, s } = await shop(30);
  await user.apply("customer", "--at", "2024-01-01");
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id IN (2, 3); DELETE FROM ${s}.customer WHERE id = 4`);
  const yore = user.open({ columns: 200, rows: 50 });
  await yore.press(enter, "~ 2 changed", "- 1 deleted", "Changed columns");
  await yore.press(" ", "1 left out", "2 of 3");
  await yore.press("a", "Apply this load?");
  await yore.press("y", "Run 2 applied", "1 key left out");
  await yore.press("t", "id = 3", "tier bronze → gold", "run 2");
  await yore.press(`${esc}r`, "#2", "~1 -1", "#1");
  await yore.press(enter, "Run 2 of", "bronze → gold", "1 of 2");
  await yore.press(`${esc}c`, "The history is sound");
  await yore.press(`${esc}D2024-02-01${enter}`, "Diff of", "~ 1 changed", "- 1 deleted");
  await yore.press(esc, without("› Changes"));
  await yore.press(`${esc}${enter}`, without("› Receipt"));
  await yore.press(`${tab}/${s}.customer_h${enter}${enter}`, "◷ history");
  await yore.press(`/id = 4${enter}${enter}`, "id = 4", "1 version · deleted");
});

test("keys left out stay out when the time changes, and the time stays when the definition is edited", async () => {
  const { user, s } = await shop(20);
  const yore = user.open();
  await yore.press(`${enter}  o2024-01-15${enter}`, "at 2024-01-15", "+ 18 new", "2 left out");
  await yore.press("t", "not written yet", without("id 1"));
  await yore.press(`${esc}d/mail${enter}x`, "exclude_columns: [email]");
  await yore.press("p", "› Preview", "at 2024-01-15", "+ 20 new");
  await yore.press(` o${down.repeat(4)}id < 4${enter}a`, "Apply this load?", "+ 2 new");
  await yore.press("y", "Run 1 applied");
  expect(await db.rows(`SELECT id FROM ${s}.customer_history ORDER BY 1`)).toEqual([["2"], ["3"]]);
});

test("definitions of another warehouse's tables come last, and d on a source edits its definition", async () => {
  const { user, s } = await shop(3);
  user.define("abroad", "target: far.away_history\nsource: far.away\n");
  const yore = user.open({ rows: 50 });
  await yore.sees(/▸ +● customer.*abroad +not in this warehouse/s);
  await yore.press(tab, /Definitions.*customer.*Not in this warehouse.*abroad/s);
  await yore.press(`/${s}.customer${enter}d`, "› Define", "key_columns: [id]", without("not saved"));
});
