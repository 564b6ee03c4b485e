import { expect, test } from "vitest";
import { erasing } from "../../../src/commands/erase.ts";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();

const LOG = `CREATE TABLE $s.src (id int, part int, v text, at timestamptz);
  INSERT INTO $s.src VALUES (1, 2, 'x', '${day(1)}'), (1, 2, 'x', '${day(20)}')`;

test("no load or mend takes another key than the ledger's, nor the same in another order", async () => {
  const shop = await workshop(db, LOG, { event_time: "at", key_columns: ["id", "part"] });
  await shop.apply();
  expect((await refusal(shop.apply({}, { key_columns: ["part", "id"] }))).codes).toEqual(["key_changed"]);
  for (const [key_columns, key] of [
    [
      ["part", "id"],
      ["2", "1"],
    ],
    [["part"], ["2"]],
  ]) {
    const erasure = await erasing(db.context(), shop.definition({ key_columns }), { key });
    expect((await refusal(mendUnattended(db.context(), erasure, { force: true }))).codes).toEqual(["key_changed"]);
  }
});

test("nor does a mend take another zone or habit of ends, a view or a partition", async () => {
  const shop = await workshop(
    db,
    `${LOG}; UPDATE $s.src SET v = at::text;
     CREATE TABLE $s.hist (id int, part int, v text, valid_from date, valid_to date) PARTITION BY LIST (part);
     CREATE TABLE $s.piece PARTITION OF $s.hist DEFAULT; CREATE VIEW $s.shown AS TABLE $s.hist`,
    { event_time: "at", time_zone: "UTC", period_end: "inclusive" },
  );
  await shop.apply();
  for (const [more, code] of [
    [{ time_zone: "Asia/Tokyo" }, "time_zone_changed"],
    [{ period_end: "exclusive" }, "period_end_needed"],
    [{ target: "$s.shown" }, "bad_target"],
    [{ target: "$s.piece" }, "bad_target"],
  ]) {
    const erasure = await erasing(db.context(), shop.definition(more), { key: ["1"] });
    expect((await refusal(mendUnattended(db.context(), erasure, { force: true }))).codes).toEqual([code]);
  }
});

test("the memory follows new types of the key and the periods, by the refusal's advice", async () => {
  const shop = await workshop(
    db,
    `${LOG}; CREATE TABLE $s.hist (id int, part int, v text, valid_from date, valid_to date)`,
    { event_time: "at", time_zone: "UTC" },
  );
  await shop.apply();
  await shop.exec(`ALTER TABLE $s.hist ALTER id TYPE text, ALTER valid_from TYPE timestamp, ALTER valid_to TYPE timestamp;
    DELETE FROM $s.src; INSERT INTO $s.src VALUES (1, 2, 'y', '${day(10)}')`);
  await shop.exec(`BEGIN; ${/SET TimeZone.*/.exec((await refusal(shop.apply())).message)} COMMIT; RESET TimeZone`);
  await shop.apply();
  expect(await shop.lines("SELECT v FROM $s.hist ORDER BY valid_from")).toEqual(["x", "y", "x"]);
});

test("a log leaves the versions alone that a column made before it was ignored", async () => {
  const shop = await workshop(db, `${LOG}; UPDATE $s.src SET part = extract(day FROM at)`, { event_time: "at" });
  await shop.apply();
  await shop.exec(`INSERT INTO $s.src VALUES (1, 25, 'y', '${day(25)}')`);
  await shop.apply({}, { ignore_columns: ["part"] });
  expect(await shop.lines("SELECT v, part FROM $s.hist ORDER BY valid_from")).toEqual(["x 1", "x 20", "y 25"]);
});

test("a key too long to index gets advice, also where no plan was previewed", async () => {
  const shop = await workshop(
    db,
    "CREATE TABLE $s.src AS SELECT string_agg(md5(g::text), '') AS id FROM generate_series(1, 200) g",
  );
  expect((await refusal(shop.apply())).message).toContain("`yore plan` lists the keys");
});
