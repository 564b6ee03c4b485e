import { test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();

/** Two versions of one key, which differ in three columns, under names as long as real ones. */
async function opened() {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.price_list_entry_history (sales_region text, article_number text, description text,
      supplier text, net_price int, currency text, valid_from timestamptz, valid_to timestamptz);
    INSERT INTO ${s}.price_list_entry_history VALUES
      ('region-3', 'SKU-5', 'A long description', 'Acme', 10, 'EUR', '2024-01-01', '2024-03-01 08:30:15Z'),
      ('region-3', 'SKU-5', 'A long description', 'Bolt', 12, 'USD', '2024-03-01 08:30:15Z', NULL)`);
  const user = desk(db.url);
  user.define("prices", `target: ${s}.price_list_entry_history\nkey_columns: [sales_region, article_number]\n`);
  const yore = user.open({ columns: 80, rows: 24 });
  await yore.sees("only read");
  return yore;
}

test("a period shows its table's whole name, and what changed before the row's name", async () => {
  const yore = await opened();
  await yore.press("V", "From");
  await yore.press(`2024-02-01 10:10:10${keys.enter}`, "price_list_entry_history\n", "supplier Acme → Bolt");
  await yore.press("c", "Changed columns");
  await yore.press(`G${keys.enter}`, "currency changed", "currency EUR → USD");
  await yore.press("v", "Keys that changed most");
  await yore.press("e", "Export");
});

test("a timeline's heading has no scrap of a name, and a notice names the field and not the flag", async () => {
  const yore = await opened();
  await yore.press(`tregion-3 SKU-5${keys.enter}`, "2 versions", without(" in s"));
  await yore.press("e", "Version 2 of 2");
  await yore.press(`${keys.up.repeat(3)}never`, "From is not a time");
  await yore.press(keys.enter, "! From is not a time", without("--from"));
});
