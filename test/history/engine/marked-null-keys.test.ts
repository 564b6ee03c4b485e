import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, workshop } from "./workshop.ts";

const db = useDatabase();

test.each([
  ["is ended when the source marks it", "UPDATE $s.src SET gone = true WHERE part IS NULL", "1 - 1 2", 1],
  ["stays when the source only lacks it", "DELETE FROM $s.src WHERE part IS NULL", "1 - 1 -", 0],
])("without deletes, a key that holds NULL %s", async (_, change, version, deleted) => {
  const shop = await workshop(
    db,
    "CREATE TABLE $s.src (id int, part text, gone boolean); INSERT INTO $s.src VALUES (1, NULL), (2, 'a')",
    { key_columns: ["id", "part"], with_delete: false, deleted_when: "gone" },
  );
  await shop.apply({ at: day(1) });
  await shop.exec(change);
  expect((await shop.apply({ at: day(2) })).counts).toMatchObject({ deleted, unchanged: 1 });
  expect(await history(shop, "id, part")).toEqual([version, "2 a 1 -"]);
});
