import { expect, test } from "vitest";
import { timeline } from "../../src/commands/timeline.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();

test("the key is blamed only when it is the key that the server cannot read", async () => {
  await db.exec(String.raw`
    CREATE TABLE h (id int, v json, valid_from date, valid_to date);
    INSERT INTO h VALUES (1, '{}', '2024-01-01', '2024-02-01'), (1, '"\u0000"', '2024-02-01', NULL)`);
  const read = (id: string) => timeline(db.context(), { target: "h", keyColumns: ["id"] }, [id]);
  await expect(read("x")).rejects.toThrow("That cannot be a key");
  await expect(read("99999999999")).rejects.toThrow("That cannot be a key");
  expect(await read("1").catch((error) => error.problems[0].code)).not.toBe("bad_key");
});
