import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { workshop } from "./workshop.ts";

const db = useDatabase();

test.each([
  ["0/FFFFFF", "0/1000000"],
  ["9:05", "10:00"],
])("as text, the order %s comes before %s, in one batch or two", async (first, second) => {
  const log = { event_time: "at", event_order: ["place"] };
  const shop = await workshop(
    db,
    "CREATE TABLE $s.src (id int, v text, at date DEFAULT '2024-01-01', place text)",
    log,
  );
  const send = async (rows: string) => {
    await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src (id, v, place) VALUES ${rows}`);
    await shop.apply();
  };
  await send(`(1, 'old', '${first}'), (1, 'new', '${second}'), (2, 'new', '${second}')`);
  await send(`(2, 'old', '${first}')`);
  expect(await shop.lines("SELECT id, v FROM $s.hist ORDER BY 1")).toEqual(["1 new", "2 new"]);
});
