import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down, tab } = keys;

/** For each name a table of 100 rows, and a definition. */
async function project(...names: string[]) {
  const user = desk(db.url);
  const s = await db.schema();
  for (const name of names) {
    await db.exec(
      `CREATE TABLE ${s}.${name} AS SELECT n AS id, 'bronze' AS tier, 0 AS seen FROM generate_series(1, 100) n`,
    );
    user.define(name, `target: ${s}.${name}_history\nsource: ${s}.${name}\nkey_columns: [id]\n`);
  }
  return { user, s };
}

test("the board sorts by need of attention, and one question applies just what it showed", async () => {
  const { user, s } = await project("account", "contract", "customer", "employee", "price");
  await user.apply("--all");
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id <= 7; INSERT INTO ${s}.contract VALUES (101);
    INSERT INTO ${s}.employee VALUES (1); DELETE FROM ${s}.price WHERE id > 11`);
  const yore = user.open();
  await yore.sees(
    "5 histories · 3 pending · 1 blocked",
    /✗ employee.*share their key.*! price.*would delete 89%.*● contract.*● customer.*✓ account.*up to date/s,
  );
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id = 8`);
  await yore.press(`A${down} `, "apply 3 marked");
  await yore.press(
    "a",
    "Apply 2 loads?",
    "+ 1 new   ~ 8 changed",
    /customer +~8 +not as on the board/,
    "price: would delete",
  );
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id BETWEEN 9 AND 30`);
  await yore.press("y", "Applied 2 loads.", /✓ contract +#2/, /● customer +#2 just now +· +22/);
  expect(await db.rows(`SELECT count(*) FROM ${s}.customer_history WHERE tier = 'gold'`)).toEqual([["8"]]);
  expect(await db.rows(`SELECT count(*) FROM ${s}.price_history WHERE valid_to IS NULL`)).toEqual([["100"]]);
  yore.type("q");
  await yore.exited;
  expect(yore.screen()).toContain(`Run 2 applied to ${s}.contract_history`);
});

test("a load that another run overtakes is refused by name, and the others are applied", async () => {
  const { user, s } = await project("account", "customer", "price");
  const yore = user.open();
  await yore.sees("3 pending");
  await yore.press("Aa", "Apply 3 loads?", "+ 300 new");
  await user.apply("customer");
  await yore.press("y", "Applied 2 of 3 loads", "customer: Since this plan was made", "✓ Applied: account, price");
  await yore.press(esc, "all up to date");
  expect(await db.rows(`SELECT count(*), max(run) FROM ${s}.yore_runs`)).toEqual([["3", "1"]]);
});

test("a very large table is planned only when asked, and a definition with no source is read", async () => {
  const { user, s } = await project("big", "small");
  await user.apply("small");
  user.define("small", `target: ${s}.small_history\n`);
  await db.exec(`UPDATE pg_class SET reltuples = 4e7 WHERE oid = '${s}.big'::regclass`);
  const yore = user.open();
  await yore.sees("40M rows · P plans it", "only read");
  await yore.press("P", /● big +never +100/);
  await yore.press(`${down}p`, "has no source, so it is only read");
  await yore.press("r", "› Runs", "+100");
});

test("a schema is marked in Browse and defined, which opens the board", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.one AS SELECT 1 AS id; CREATE TABLE ${s}.two AS SELECT 2 AS id;
    CREATE TABLE ${s}.keyless AS SELECT 1 AS n FROM generate_series(1, 2)`);
  const user = desk(db.url);
  const yore = user.open();
  await yore.press(`/${s}.${enter}Ad`, "Define 3 tables?");
  await yore.press("y", "Defined 2 of 3 tables", `✗ ${s}.keyless`);
  await yore.press(esc, "Board", "2 histories · 2 pending");
  expect(user.read("histories/two.yaml")).toContain(`source: ${s}.two\n`);
  await yore.press(tab, "Board › Browse");
});

test("in the preview a noisy column is ignored with one key, and the load gets a note", async () => {
  const { user, s } = await project("customer");
  await user.apply("customer");
  await db.exec(
    `UPDATE ${s}.customer SET seen = 1 WHERE id <= 40; UPDATE ${s}.customer SET tier = 'gold' WHERE id = 99`,
  );
  const yore = user.open();
  await yore.press(enter, "~ 41 changed");
  await yore.press("L", "This plan is no replay.");
  await yore.press("ci", "~ 1 changed", without("seen █"));
  await yore.press(`w${enter}`, "Saved histories/customer.yaml");
  expect(user.read("histories/customer.yaml")).toContain("ignore_columns: [seen]");
  await yore.press(`mticket 12${enter}`, "note  ticket 12", "~ 1 changed");
  await yore.press("a", "Apply this load?");
  await yore.press("y", "Run 2 applied");
  await yore.press(enter, /✓ customer +#2/);
});

test("a replay that is saved from the screen keeps its time column", async () => {
  const { user, s } = await project("stock");
  await db.exec(
    `ALTER TABLE ${s}.stock ADD day date DEFAULT '2024-01-01'; INSERT INTO ${s}.stock SELECT id, 'gold', 0, '2024-02-01' FROM ${s}.stock WHERE id < 9`,
  );
  const yore = user.open({ rows: 40 });
  await yore.press(`b${down.repeat(6)}day${enter}`, "2 loads from 2024-01-01");
  await yore.press(`w${enter}`, "Saved histories/stock.yaml");
  expect(user.read("histories/stock.yaml")).toContain("at_column: day");
});

test("p on a history that no definition names offers that of its last load", async () => {
  const { user, s } = await project("customer");
  await user.apply("customer");
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id = 1`);
  const colleague = desk(db.url).open();
  await colleague.press(`/${s}.customer_h${enter}p`, "Use the definition of its last load?", `source: ${s}.customer`);
  await colleague.press("y", "› Define");
  await colleague.press("p", "~ 1 changed");
});

test("a plan is reviewed and saved at one desk, and read and applied at another", async () => {
  const { user, s } = await project("customer");
  await user.apply("customer");
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id <= 3`);
  const analyst = user.open();
  await analyst.press(`${enter} mticket 12${enter}`, "1 left out", "ticket 12");
  await analyst.press(`W${enter}`, "Saved plan", "customer_history.plan");
  await db.exec(`DROP TABLE ${s}.customer`);
  const owner = desk(db.url).open();
  await owner.press(
    `O${user.cwd}/customer_history.plan${enter}`,
    "› Saved plan",
    "~ 2 changed",
    "1 left out",
    "ticket 12",
    "saved by",
  );
  await owner.press("j ", "applied just as it was reviewed");
  await owner.press("t", "Versions after this plan", "bronze → gold");
  await owner.press(`${esc}a`, "Apply this load?");
  await owner.press("y", "Run 2 applied");
  expect(await db.rows(`SELECT id FROM ${s}.customer_history WHERE tier = 'gold' ORDER BY 1`)).toEqual([["2"], ["3"]]);
});

test("one key takes a blocker's suggestion of a rename, also where no plan could be made", async () => {
  const { user, s } = await project("customer");
  await db.exec(`UPDATE ${s}.customer SET tier = 'tier ' || id`);
  await user.apply("customer");
  await db.exec(`ALTER TABLE ${s}.customer RENAME tier TO level`);
  const yore = user.open();
  await yore.press(`${enter}!`, "› Rename");
  await yore.press("a", "y rename");
  await yore.press("y", "Run 2");
  await yore.press(enter, "all up to date");
  await db.exec(
    `ALTER TABLE ${s}.customer RENAME level TO rank; ALTER TABLE ${s}.customer_history RENAME level TO rank`,
  );
  await yore.press(`${enter}!`, "› Rename");
});
