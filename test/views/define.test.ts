import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readOptions } from "../../src/definition/edit.ts";
import { listedOptions } from "../../views/define/listed-options.ts";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, tab, down } = keys;

async function items() {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.item AS SELECT n AS id, n % 2 AS shelf, 'a' AS note FROM generate_series(1, 6) n`);
  const user = desk(db.url);
  user.define(
    "item",
    `# Ask Finance first.\ntarget: ${s}.item_history # audited\nsource: ${s}.item\nkey_columns: [id]\n`,
  );
  return { s, user };
}

test("every kind of option is set by keys, and saving keeps the file's comments", async () => {
  const { s, user } = await items();
  const yore = user.open({ columns: 200, rows: 50 });
  const optionNames: string[] = listedOptions({ source: "item" });
  const edit = (name: string) => `g${"j".repeat(optionNames.indexOf(name))}${enter}`;
  const screen = await yore.press(`dj=jx${tab}`, "inplace_columns: [shelf]", "exclude_columns: [note]");
  for (const name of optionNames) expect(screen).toMatch(new RegExp(`[ ▸] ${name}  `));
  expect(screen).not.toMatch(/encoding|event_order|loop_query/);
  await yore.press(`${edit("max_delete_percent")}250${enter}`, "✗");
  yore.type(`${keys.ctrlU}25${enter}${edit("with_delete")}k${enter}${edit("layout")}gjj${enter}`);
  yore.type(
    `${edit("columns")}${enter}since${enter}${edit("flags")}${enter}J${down}N${enter}${edit("end_of_time")}null${enter}`,
  );
  await yore.press(`w${enter}`, "Saved histories/item.yaml", without("not saved"));

  const saved = user.read("histories/item.yaml");
  expect(saved).toContain(`# Ask Finance first.\ntarget: ${s}.item_history # audited\n`);
  expect(readOptions(saved)).toMatchObject({
    max_delete_percent: 25,
    with_delete: false,
    layout: "datasqill",
    columns: { valid_from: "since" },
    flags: { is_current: ["J", "N"] },
    end_of_time: null,
  });
});

test("a key that repeats is shown, and a file that changed meanwhile is not replaced unasked", async () => {
  const { user } = await items();
  const yore = user.open();
  await yore.press("dKjK", "key_columns: [shelf]", /2 keys repeat, such as shelf = [01]/);
  user.define("item", "# A colleague's edit.\n");
  await yore.press(`w${enter}`, "exists already");
  expect(user.read("histories/item.yaml")).toBe("# A colleague's edit.\n");
});

test("missing rights show in Define, with a schema that the role can write", async () => {
  const { s, user } = await items();
  const role = await db.role();
  await db.exec(`GRANT USAGE ON SCHEMA ${s} TO ${role.name}; GRANT SELECT ON ${s}.item TO ${role.name};
    CREATE SCHEMA sandbox AUTHORIZATION ${role.name}`);
  const yore = user.open({ args: ["--db", role.url] });
  await yore.press("d", "✗", "put the target in sandbox");
  await yore.press("Tpa", "Apply this load?", "sandbox.item_history");
  await yore.press("y", "Run 1 applied");
});

test("dated CSV files become one replay, and a new column is added with one key", async () => {
  const user = desk(db.url);
  writeFileSync(join(user.cwd, "stock-2024-01-31.csv"), "sku,count\nA,1\nB,2\n");
  writeFileSync(join(user.cwd, "stock-2024-02-29.csv"), "sku,count\nA,5\nB,2\n");
  const yore = user.open();
  await yore.press(`nG${enter}stock-*.csv${enter}`, /2 files → \w+.stock_history/, "key sku", "at_filename: true");
  await yore.press("p", "2 loads from 2024-01-31", "1 → 5");
  await yore.press("L", /stock-2024-01-31.csv +2024-01-31 +→ 2024-02-29 +\+2/);
  await yore.press(`${esc}a`, "Apply this load?");
  await yore.press("y", "Run 1 applied");

  writeFileSync(join(user.cwd, "today.csv"), "sku,count,colour\nA,5,red\nB,2,\n");
  await yore.press(`${enter}gb${down}${down}today.csv${down.repeat(5)}no${enter}`, "n new column");
  await yore.press(`n${enter}a`, "Adds the column colour", "~ 1 changed");
});
