import { expect, test } from "vitest";
import { yore as run } from "../support/cli.ts";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down } = keys;

/** Six gold customers. Two turn silver in February, and one of them is back before March. */
async function customers() {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(
    `CREATE TABLE ${s}.customer AS SELECT n AS id, 'gold' AS tier, n * 1.50 AS fee FROM generate_series(1, 6) n`,
  );
  user.define("customer", `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\ntime_zone: Europe/Berlin\n`);
  await user.apply("customer", "--at", "2024-01-01");
  await db.exec(`UPDATE ${s}.customer SET tier = 'silver' WHERE id < 3`);
  await user.apply("customer", "--at", "2024-02-10");
  await db.exec(`UPDATE ${s}.customer SET tier = 'gold' WHERE id = 2`);
  await user.apply("customer", "--at", "2024-02-20");
  return { s, user };
}

test("from a number to its changes, to a key's timeline, and to its rows through time", async () => {
  const { user } = await customers();
  const yore = user.open();
  await yore.sees("customer", "up to date");
  await yore.press("T", "live keys, each month");
  await yore.press(`o${down}2024-04${enter}`, "2024-01 → 2024-04");
  await yore.press(`bj${enter}`, "live keys by tier");
  await yore.press("jh", /▸gold .* 5 +-1 +-1/);
  await yore.press("c", "tier = gold", "~ 3 changed", "gold → silver × 2");
  await yore.press("v", "Changes each day", /id = 2 +2/, without("id = 1"));
  await yore.press(enter, "2024-02-20 Europe/Berlin", "~ 1 changed");
  await yore.press("t", "Timeline");
  for (const title of ["~ 1 changed", "Keys that changed most", "commonest", "live keys by tier"])
    await yore.press(esc, title);

  await yore.press(enter, "as of 2024-03", "WHERE tier = gold", "1 of 5");
  await yore.press("[", "as of 2024-02-10", "1 of 4");
  await yore.press("]]", "as of 2024-02-20", "have not changed since");
  await yore.press("llF", "fee  5 values in 5 rows");
  await yore.press(enter, "fee = 3.00", "1 of 1");
  await yore.press(esc, "1 of 5");
});

test("a key puts a join in the REPL, and it runs", async () => {
  const { s, user } = await customers();
  await db.exec(`CREATE TABLE ${s}.sale (history_id, sold_on) AS VALUES (2, date '2024-02-15')`);
  const yore = user.open();
  await yore.sees("customer", "up to date");
  await yore.press("J", "LEFT JOIN");
  await yore.press(enter, /2024-02-15.*silver/);
});

test("the shell draws a trend, lists changes, and needs no source for either", async () => {
  const { s, user } = await customers();
  user.define("reading", `target: ${s}.history\n`);
  const printed = async (line: string) => (await run([...line.split(" "), "--db", db.url], { cwd: user.cwd })).stdout;
  const trend = "trend reading --by tier --sum fee --from 2024-02 --to 2024-03";
  expect(await printed(`${trend} --every month`)).toMatch(/gold +\S+ +31\.50 +30\.00 +-1\.50\n/);
  expect((await printed(`${trend} --every month --json`)).split("\n")[2]).toBe(
    JSON.stringify({ at: "2024-02-29T23:00:00.000000Z", tier: "gold", sum: "30.00" }),
  );
  expect(await printed("changes reading --from #1")).toMatch(
    /~ 3 changed[\s\S]*1 +2024-02-10 +gold → silver[\s\S]*2 +2024-02-20 +silver → gold/,
  );
  expect(await printed("changes reading --from #2 --per-value --csv")).toBe(
    "id,at,change,column,old,new\n2,2024-02-19T23:00:00.000000Z,updated,tier,silver,gold\n",
  );
  expect(await printed("timeline reading --find silver")).toMatch(
    /from \(Europe\/Berlin\)[\s\S]*2024-02-10 +.*2024-02-20/,
  );
  expect(await printed("ddl reading --views")).toContain("history_asof");
  for (const command of ["trend", "changes"]) {
    await printed(`${command} reading --out ${command}.html`);
    expect(user.read(`${command}.html`)).toContain(`${s}.history`);
  }
});

test("a trend with nothing to count yet says why, on the screen and in the shell", async () => {
  const s = await db.schema();
  const user = desk(db.url);
  await db.exec(`CREATE TABLE ${s}.item AS SELECT 1 AS id`);
  user.define("item", `target: ${s}.history\nsource: ${s}.item\nkey_columns: [id]\n`);
  await user.apply("item");
  const yore = user.open();
  await yore.sees("up to date");
  await yore.press("T", "Every point is 0");
  const { stderr } = await run(["trend", `${s}.history`, "--db", db.url], { cwd: user.cwd });
  expect(stderr).toContain("Every point is 0");
});
