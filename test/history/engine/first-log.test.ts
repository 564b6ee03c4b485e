import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { workshop } from "./workshop.ts";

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
});
