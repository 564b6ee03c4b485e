import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { mends } from "../mend/mends.ts";
import { refusal, workshop } from "./workshop.ts";

const db = useDatabase();

test.each(["03/04/24", "31.01.24", "03-Apr-24", "201012", "03/04/24 10:00 -0500"])(
  "%s is taken for no time, wherever it is read",
  async (text) => {
    const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, '${text}' AS at`);
    for (const option of ["event_time", "updated_at", "at_column"])
      expect((await refusal(shop.apply({}, { [option]: "at" }))).codes).toEqual(["bad_time"]);
    expect((await refusal(shop.apply({ at: text }))).codes).toEqual(["bad_time"]);
    const typed = { types: { at: "timestamptz" } };
    expect((await refusal(shop.apply({}, typed))).codes).toEqual(["value_does_not_fit"]);

    await shop.exec("UPDATE $s.src SET at = '3 Apr 2024'; INSERT INTO $s.src VALUES (2, '20240403'), (3, 'infinity')");
    await shop.apply({ at: "April 3, 2024" }, typed);
    expect(await shop.lines("SELECT at::date FROM $s.hist ORDER BY id")).toEqual([
      "2024-04-03",
      "2024-04-03",
      "infinity",
    ]);
    const correction = { keys: [["1"]], from: "start", set: [{ column: "at", value: text }] };
    expect((await refusal(mends(db, shop).correct(correction))).codes).toEqual(["value_does_not_fit"]);
  },
);

test.each(["event_time", "updated_at"])("%s may count from 1970, in any unit", async (option) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src (id int, at numeric);
     INSERT INTO $s.src VALUES (1, 1704067200.123), (2, 1704067200123), (3, 1704067200123000), (4, 1704067200123000999)`,
    { [option]: "at" },
  );
  await shop.apply();
  expect(await shop.lines("SELECT count(*) FROM $s.hist WHERE valid_from = '2024-01-01 00:00:00.123Z'")).toEqual(["4"]);
  for (const number of [0, 20240131, 202401311200, 20240131120000]) {
    await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src VALUES (5, ${number})`);
    expect(await refusal(shop.apply())).toMatchObject({
      codes: ["bad_time"],
      message: expect.stringContaining(`"${number} `),
    });
  }
});

test("a deleted_when that fails on a row is named", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'x' AS op, current_date - 1 AS at", {
    deleted_when: "op::int = 1",
  });
  for (const more of [{}, { event_time: "at" }, { updated_at: "at" }, { at_column: "at" }])
    expect((await refusal(shop.apply({}, more))).message).toMatch(/deleted_when fails on a row.*"x"/);
});

const ORDERED = `CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS v, date '2024-01-01' AS at, 'x' AS place, 5 AS seq`;

test("text that would be sorted wrongly is no event_order", async () => {
  const shop = await workshop(db, ORDERED, { event_time: "at", event_order: ["place"] });
  for (const text of ["9:00 AM", "31.01.2024", "2024-1-9", "2024-01-09 9:00", "Apr 3, 2024", "1,000", " 9"]) {
    await shop.exec(`UPDATE $s.src SET place = '${text}'`);
    expect((await refusal(shop.apply())).message).toContain("do not sort");
  }
  for (const text of ["2024-01-09T09:00:00.5Z", "bin.000009", "0/16B3748", "9:05", "01HKQ9MAR3"]) {
    await shop.exec(`UPDATE $s.src SET place = '${text}'`);
    expect((await shop.apply()).blockers).toEqual([]);
  }
});

test("after a change of event_order, the refusal's advice lets the log go on", async () => {
  const shop = await workshop(db, ORDERED, { event_time: "at", data_columns: ["v"] });
  await shop.apply({}, { event_order: ["place"] });
  const { message } = await refusal(shop.apply({}, { event_order: ["seq"] }));
  await shop.exec(`${/UPDATE .*;/.exec(message)} UPDATE $s.src SET v = 'b'`);
  await shop.apply({}, { event_order: ["seq"] });
  expect(await shop.lines("SELECT v FROM $s.hist")).toEqual(["b"]);
});
