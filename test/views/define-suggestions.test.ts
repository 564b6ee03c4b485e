import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readOptions } from "../../src/definition/edit.ts";
import { useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter } = keys;

test("the question about time turns a table of rows into a log, and back", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.price (sku text, changed_at timestamptz, price int, PRIMARY KEY (sku, changed_at));
    INSERT INTO ${s}.price VALUES ('a', '2024-01-01', 1), ('a', '2024-02-01', 2), ('b', '2024-01-15', 3)`);
  const yore = desk(db.url).open();
  await yore.press(`n${enter}${s}.price${enter}`, "key sku, changed_at", "changed at the load", "to look at");
  await yore.press("o", "When did these rows change?", /a log of events +perhaps: changed_at/);
  await yore.press(`jj${enter}${enter}`, "event_time: changed_at", "key_columns: [sku]", "unique · at each time");
  await yore.press(`og${enter}`, without("event_time"), "1 key repeats");
});

test("suggested types are shown and can be dropped, and files are saved by relative paths", async () => {
  const user = desk(db.url);
  mkdirSync(join(user.cwd, "data"));
  writeFileSync(join(user.cwd, "data/parts.csv"), "sku,count\n007,1\n008,2\n");
  const yore = user.open();
  await yore.press(`nG${enter}data/parts.csv${enter}`, "count: bigint", "key sku");
  await yore.press("!", "What the data suggests", /✓ types/);
  await yore.press(`${enter}w${enter}`, "Saved histories/parts.yaml", without("not saved"));
  const saved = readOptions(user.read("histories/parts.yaml"));
  expect([saved.file, saved.types]).toEqual([["../data/parts.csv"], undefined]);
});

test("a table is picked in another database", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.far_away (code text PRIMARY KEY)`);
  const yore = desk(db.url).open();
  await yore.press(`nj${enter}${db.url}${enter}`, "Which table?");
  await yore.press(`G${enter}`, `${s}.far_away in another database`, "key code");
});

test("a hand-made history is adopted from Browse, and saved with no source", async () => {
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.kunde (nr int, name text, gueltig_ab date, gueltig_bis date);
    INSERT INTO ${s}.kunde VALUES (1, 'a', '2023-01-01', '2023-06-01'), (1, 'b', '2023-06-01', NULL)`);
  const user = desk(db.url);
  const yore = user.open();
  await yore.press(`/kunde${enter}d`, "looks like a history", "Adopt it");
  await yore.press(enter, "It can be read as it is", /valid_from +gueltig_ab/);
  await yore.press("p", "It has no source");
  await yore.press(`w${enter}`, "Saved histories/kunde.yaml");
  expect(readOptions(user.read("histories/kunde.yaml"))).toMatchObject({ target: `${s}.kunde`, key_columns: ["nr"] });
});
