import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { forScreen, screenWords } from "../../views/draw/screen-words.ts";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();

test("each phrase that the screens reword is still in a message", () => {
  const root = new URL("../../src/", import.meta.url);
  const source = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => readFileSync(new URL(path, root), "utf8").replaceAll("\\`", "`"))
    .join();
  expect([...screenWords.keys()].filter((phrase) => !source.includes(phrase))).toEqual([]);
});

test.each([
  ["It is valid at no time, so `yore repair` removes it.", "It is valid at no time, so a repair removes it."],
  ["`yore repair` removes it. `yore runs` lists its runs.", "A repair removes it. The Runs screen lists its runs."],
  ["--from is not before the end.", "From is not before the end."],
])("%s is reworded", (shell, screen) => {
  expect(forScreen(shell)).toBe(screen);
});

test("a repair that leaves keys names what to press, and no flag", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.history (id int, name text, valid_from date, valid_to date);
    INSERT INTO ${s}.history VALUES (1, 'a', '2024-01-01', NULL), (1, 'b', '2024-01-01', NULL),
      (2, 'a', '2024-01-01', '2999-01-01'), (3, 'c', '2024-01-01', NULL), (3, 'c', '2024-01-01', NULL)`);
  const user = desk(db.url);
  user.define("staff", `target: ${s}.history\nkey_columns: [id]\n`);
  const yore = user.open({ columns: 200 });
  await yore.sees("only read");
  await yore.press("c", "A repair removes copies");
  await yore.press("r", "Which row is right");
  await yore.press("s", "Repair again to pick one", "mistakes, F on", without("--"));
  await yore.press(`${keys.esc}`, without("Repair again"));
  await yore.press("F", "Which row is right");
  await yore.press(keys.enter, "1 altered, 2 removed");
});
