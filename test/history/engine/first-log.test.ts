import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, workshop } from "./workshop.ts";

const db = useDatabase();

test("a first log mixes keys whose every event is a boundary with repeats and NULL keys, in 1,000 columns", async () => {
  const more = Array.from({ length: 997 }, (_, index) => `, c${index} int`).join("");
  const shop = await workshop(db, `CREATE TABLE $s.src (id int, v text, at date${more})`, { event_time: "at" });
  await shop.exec(`INSERT INTO $s.src (id, v, at) VALUES
    (1, 'a', '2024-01-01'), (1, 'b', '2024-02-01'),
    (2, 'a', '2024-01-01'), (2, 'a', '2024-02-01'), (2, 'b', '2024-03-01'),
    (NULL, 'a', '2024-01-01'), (NULL, 'b', '2024-02-01')`);
  await shop.apply();
  const versions = "SELECT coalesce(id, 0), v, to_char(valid_from, 'MM'), coalesce(to_char(valid_to, 'MM'), 'open')";
  expect(await shop.lines(`${versions} FROM $s.hist ORDER BY 1, 3`)).toEqual([
    "0 a 01 02",
    "0 b 02 open",
    "1 a 01 02",
    "1 b 02 open",
    "2 a 01 03",
    "2 b 03 open",
  ]);
  expect((await shop.apply()).writes).toBe(false);
});

test("a log that is read again writes only its news, also a restated repeat and a late event", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src (id int, v text, at date, gone bool)", {
    event_time: "at",
    deleted_when: "gone",
  });
  const events = (id, days) =>
    [...days].flatMap((v, at) => (v === "." ? [] : `(${id}, '${v}', '${day(at + 1)}', ${v === "-"})`));
  await shop.exec(`INSERT INTO $s.src VALUES ${[1, 2, 3].flatMap((id) => events(id, "a.b.b.-.c"))}`);
  await shop.apply();
  expect((await shop.apply()).writes).toBe(false);
  await shop.exec(`UPDATE $s.src SET v = 'x' WHERE id = 2 AND at = '${day(5)}';
    INSERT INTO $s.src VALUES (3, 'b', '${day(2)}')`);
  expect((await shop.apply()).counts).toMatchObject({ updated: 2, inserted: 0, deleted: 0 });
  expect(await history(shop)).toEqual([
    ...["1 a 1 3", "1 b 3 7", "1 c 9 -", "2 a 1 3", "2 b 3 5", "2 x 5 7", "2 c 9 -"],
    ...["3 a 1 2", "3 b 2 7", "3 c 9 -"],
  ]);
  expect((await shop.apply()).writes).toBe(false);
});
