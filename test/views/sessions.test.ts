import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();

test("a session's events lie under the list in a narrow terminal, and beside it in a wide one", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.item AS SELECT generate_series(1, 3) AS id`);
  const user = desk(db.url);
  user.define("item", `target: ${s}.history\nsource: ${s}.item\nkey_columns: [id]\n`);
  await user.apply("item");
  const yore = user.open();
  const rowOf = (text: string) =>
    yore
      .screen()
      .split("\n")
      .findIndex((row) => row.includes(text));
  await yore.sees("up to date");
  await yore.press(`S/apply${keys.enter}`, "1 run", "✓ run 1");
  expect(rowOf("✓ run 1")).toBeGreaterThan(rowOf("┗"));

  // The events take the whole screen, with the selected one's definition under them.
  await yore.press(`${keys.enter}${keys.down}`, /✓ run 1.*key_columns/s, without("1 run"));
  await yore.press(keys.esc, "1 run", without("key_columns"));

  yore.resize(160, 24);
  await yore.sees(/┓╭/, "✓ run 1");
  expect(rowOf("✓ run 1")).toBeLessThan(rowOf("┗"));
});
