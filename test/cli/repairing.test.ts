import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { yore } from "../support/cli.ts";
import { useDatabase } from "../support/database.ts";
import { desk } from "../views/desk.ts";

const db = useDatabase();

async function customers(more = "") {
  const s = await db.schema();
  const user = desk(db.url);
  const home = join(user.cwd, ".state");
  await db.exec(
    `CREATE TABLE ${s}.customer AS SELECT 'c-100' || n AS id, 'O''Hara ' || n AS name, 0 AS seen FROM generate_series(1, 3) n`,
  );
  user.define("customer", `target: ${s}.history\nsource: ${s}.customer\nkey_columns: [id]\n${more}`);
  await user.apply("customer", "--at", "2024-01-01");
  const run = (args: string, input?: string) =>
    yore(args.split(" "), { cwd: user.cwd, input, env: { YORE_HOME: home, DATABASE_URL: db.url } });
  return { s, user, home, run };
}

test("repair exits 1 while a key is left, and --keep settles it", async () => {
  const { s, run } = await customers();
  await db.exec(`DROP INDEX ${s}.ix_history_4_open_key; DROP INDEX IF EXISTS ${s}.ix_history_4_key;
    INSERT INTO ${s}.history SELECT id, replace(name, '2', 'II'), seen, valid_from, valid_to, reason_start FROM ${s}.history`);
  expect((await run("repair customer")).stderr).toContain("no terminal");
  const first = await run("repair customer --yes --json");
  const [receipt, left] = first.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([first.code, receipt.status, receipt.rows.removed, left.errors[0].code]).toEqual([
    1,
    "applied",
    2,
    "disputed_start",
  ]);
  const { keep } = left.errors[0].rows.find(({ name }) => name === "O'Hara II");
  expect((await run(`repair customer --yes --keep ${keep}`)).code).toBe(0);
  expect((await run("check customer")).code).toBe(0);
  expect(await run("repair customer --yes")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("nothing to repair"),
  });
});

test("--merge goes by the definition as it is now", async () => {
  const { s, user, run } = await customers();
  await db.exec(`UPDATE ${s}.customer SET seen = 1`);
  await user.apply("customer");
  expect((await run("repair customer --merge --yes")).stdout).toContain("nothing to repair");
  user.define("customer", `${user.read("histories/customer.yaml")}ignore_columns: [seen]\n`);
  expect((await run("repair customer --merge --yes")).stdout).toContain("3 removed");
  expect((await run("plan customer --exit-code")).code).toBe(0);
});

test("an erase leaves nothing in the session store's files, from the shell or the REPL, and tells of the source", async () => {
  const { s, home, run } = await customers();
  const stored = () =>
    readdirSync(home)
      .map((name) => readFileSync(join(home, name), "latin1"))
      .join("");
  await run("timeline customer c-1001");
  await run("repl", `SELECT * FROM ${s}.customer WHERE name IN ('O''Hara 1', 'O''Hara 2');`);
  await run("correct customer c-1001 --from 2024-02-01 --set name=Mistyped");
  await run("timeline customer c-1003");
  expect(stored()).toMatch(/c-1001.*Hara 1|Hara 1.*c-1001/s);
  expect((await run("erase customer c-1001 --yes")).code).toBe(1);
  const { code, stderr } = await run(`erase ${s}.history id=c-1001 --yes --force`);
  expect([code, stderr]).toEqual([0, expect.stringContaining("source of customer still has this key")]);
  await db.exec(`DELETE FROM ${s}.customer WHERE id = 'c-1002'`);
  expect((await run("repl", "\\erase customer c-1002 --yes --force\n")).stderr).toContain("no longer has this key");
  expect(stored()).not.toMatch(/c-100[12]|Hara [12]|Mistyped/);
  expect((await run("sessions")).stdout).toMatch(/\\erase ….*timeline customer c-1003.*timeline ERASED/s);
});

test("a rename keeps the definition loading, whether or not the source has followed, and so does its undo", async () => {
  const { s, user, run } = await customers("inplace_columns: [name] # a remark\n");
  const before = user.read("histories/customer.yaml");
  const isCurrent = async () => expect(await run("plan customer --exit-code")).toMatchObject({ code: 0 });
  await run(`rename ${s}.history name title --yes`);
  expect(user.read("histories/customer.yaml")).toContain(
    "inplace_columns: [title] # a remark\nrename:\n  name: title\n",
  );
  await isCurrent();
  await run("undo customer --yes");
  expect(user.read("histories/customer.yaml")).toBe(before);

  await db.exec(`ALTER TABLE ${s}.customer RENAME id TO code`);
  await run("rename customer id code --yes");
  expect(user.read("histories/customer.yaml")).toBe(before.replace("[id]", "[code]"));
  await isCurrent();
  await run("undo customer --yes");
  await isCurrent();
  expect((await run("rename customer name --yes")).stderr).toContain("not clear what to rename");
});

test("a file's header that has not followed gets an entry under rename", async () => {
  const { s, user, run } = await customers();
  writeFileSync(join(user.cwd, "feed.csv"), "id,tier\n1,gold\n");
  user.define("feed", `target: ${s}.feed\nfile: ../feed.csv\nkey_columns: [id]\ndata_columns: [tier]\n`);
  await user.apply("feed");
  await run("rename feed id code --yes");
  await run("rename feed tier level --yes");
  expect(user.read("histories/feed.yaml")).toContain("rename:\n  id: code\n  tier: level\n");
  expect((await run("plan feed --exit-code")).code).toBe(0);
});

test("the view and the function of ddl --views go on answering after each rename and its undo", async () => {
  const { s, run } = await customers();
  await db.exec((await run("ddl customer --views")).stdout);
  const answer = () =>
    db.rows(`SELECT c.name, count(*) FROM ${s}.history_current c, ${s}.history_asof(now()) GROUP BY 1 ORDER BY 1`);
  const before = await answer();
  for (const step of [
    "rename customer name Title",
    "rename customer --table kept",
    "rename customer id code",
    "undo customer",
    "undo customer",
  ]) {
    expect(await run(`${step} --yes`)).toMatchObject({ code: 0 });
    expect(await answer()).toEqual(before);
  }
});
