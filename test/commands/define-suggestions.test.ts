import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type DefineRequest, define } from "../../src/commands/define.ts";
import { describeTable } from "../../src/commands/describe.ts";
import { listTables } from "../../src/commands/tables.ts";
import { readOptions } from "../../src/definition/edit.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();

async function defined(source: string, more: Partial<DefineRequest> = {}) {
  const { yaml, notes } = await define(db.context(), { source, ...more });
  const { target, source: table, file, ...options } = readOptions(yaml);
  return { options, target, table, notes: notes.join("\n") };
}

async function table(columns: string, rows: string, name = "t") {
  const made = `${await db.schema()}.${name}`;
  await db.exec(`CREATE TABLE ${made} (${columns}); INSERT INTO ${made} VALUES ${rows}`);
  return made;
}

const optionsOf = async (columns: string, rows: string, stated?: DefineRequest["stated"]) =>
  (await defined(await table(columns, rows), { stated })).options;

function files(contents: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(process.env.YORE_HOME as string, "files-"));
  for (const [name, text] of Object.entries(contents)) writeFileSync(join(folder, name), text);
  return join(folder, "*.csv");
}

describe("one row for each key", () => {
  test("a change time, a delete mark and a loader's stamps are found, and its row id is no key", async () => {
    const columns = `_dlt_id text UNIQUE NOT NULL, name text, "LastModified" timestamp, _synced_at timestamptz, is_deleted char(1)`;
    expect(await optionsOf(columns, "('x', 'a', '2024-01-01', now(), 'N'), ('y', 'b', NULL, now(), 'N')")).toEqual({
      key_columns: ["name"],
      ignore_columns: ["_dlt_id", "_synced_at"],
      updated_at: "LastModified",
      deleted_when: "is_deleted = 'Y'",
    });
  });

  test.each([
    ["a stand-in for never", "deleted_at date", "(1, '9999-12-31'), (2, NULL), (3, NULL)"],
    ["a flag that may be reversed", "is_deleted boolean", "(1, true), (2, true), (3, false)"],
    ["a time that cannot be", "updated_at date", "(1, '1900-01-01'), (2, '2024-01-01')"],
    ["a lorry's loading time", "loaded_at date", "(1, '2024-01-01'), (2, '2024-01-02')"],
    ["orders of customers", "customer_id int, created_at date", "(1, 7, '2024-01-01'), (2, 7, '2024-01-02')"],
  ])("nothing is made of %s", async (_, columns, rows) => {
    expect(await optionsOf(`id int PRIMARY KEY, ${columns}`, rows)).toEqual({ key_columns: ["id"] });
  });
});

test("an empty table proves no key", async () => {
  const empty = await table("a int, b int", "(1, 2)");
  await db.exec(`DELETE FROM ${empty}`);
  await expect(defined(empty)).rejects.toThrow("has no rows");
});

describe("logs", () => {
  const audit = "id serial PRIMARY KEY, order_id int, line_no int, op text, changed_at date, qty int";

  test("a time that counts from 1970 is found, and no other number is taken for one", async () => {
    const columns = "id int, op text, ts_ms bigint, v text";
    const rows = (at: number) => `(1, 'c', ${at}, 'a'), (1, 'u', ${at + 5000}, 'b'), (2, 'c', ${at + 9000}, 'c')`;
    expect(await optionsOf(columns, rows(1704067200000))).toEqual({
      key_columns: ["id"],
      event_time: "ts_ms",
      deleted_when: "op = 'd'",
    });
    expect(await optionsOf(columns, rows(20))).not.toHaveProperty("event_time");
  });

  test("the key is the one for which the operations make sense", async () => {
    const rows = `(1, 1, 1, 'INSERT', '2024-01-01', 5), (2, 1, 2, 'INSERT', '2024-01-02', 5), (3, 2, 1, 'INSERT', '2024-01-02', 1),
      (4, 1, 1, 'UPDATE', '2024-01-03', 6), (5, 1, 1, 'UPDATE', '2024-01-03', 7)`;
    expect(await optionsOf(audit, rows)).toEqual({
      key_columns: ["order_id", "line_no"],
      event_time: "changed_at",
      event_order: ["id"],
      deleted_when: "op = 'DELETE'",
    });
  });

  test("a log of the values before each change is only pointed out", async () => {
    const rows = "(1, 1, 1, 'I', '2024-01-01', 5), (2, 1, 1, 'U', '2024-01-02', 5), (3, 1, 1, 'U', '2024-01-03', 6)";
    const { options, notes } = await defined(await table(audit, rows));
    expect(options).toEqual({ key_columns: ["id"] });
    expect(notes).toContain("from before each change");
  });

  test("a key that repeats is not taken for a log's until someone says so", async () => {
    const source = await table(
      "order_id int, item text, updated_at date",
      "(1, 'a', '2024-01-01'), (1, 'b', '2024-01-09')",
    );
    const stated = { key_columns: ["order_id"] };
    await expect(defined(source, { stated })).rejects.toThrow("add --event-time updated_at");
    const log = { ...stated, event_time: "updated_at" };
    expect((await defined(source, { stated: log })).options).toEqual(log);
    await expect(defined(source, { stated: { event_time: "updated_at" } })).rejects.toThrow("--key");
    await db.exec(`INSERT INTO ${source} VALUES (1, 'b', '2024-01-09')`);
    expect((await defined(source, { stated: log })).options).toEqual(log);
    await db.exec(`INSERT INTO ${source} VALUES (1, 'c', '2024-01-09')`);
    await expect(defined(source, { stated: log })).rejects.toThrow("--event-order");
  });
});

describe("snapshots", () => {
  const columns = "id serial PRIMARY KEY, load_date date, sku text, qty int";

  test("full copies are dated by their column, whatever the row's own id", async () => {
    const rows =
      "(1, '2024-01-01', 'a', 1), (2, '2024-01-01', 'b', 2), (3, '2024-01-02', 'a', 1), (4, '2024-01-02', 'c', 3)";
    expect(await optionsOf(columns, rows)).toEqual({
      key_columns: ["sku"],
      at_column: "load_date",
      exclude_columns: ["id"],
    });
  });

  test("batches of changes are not, as they would delete the keys that did not change", async () => {
    const rows = "(1, '2024-01-01', 'a', 1), (2, '2024-01-01', 'b', 2), (3, '2024-01-02', 'a', 5)";
    expect(await optionsOf(columns, rows)).toEqual({ key_columns: ["id"] });
  });
});

describe("files", () => {
  test("no type is suggested that would change a value", async () => {
    const source = files({
      "a.csv": `id,padded,long,zip,qty,price,thousand,day,no_day,at,fine,yes,blank
1,00123,12345678901234567890,12345,-3,1.50,1.234,2024-02-29,2023-02-29,2024-01-01T10:00:00Z,2024-01-01 10:00:00.1234567,true,
2,5,1,54321,,3,2.500,2023-12-31,2023-01-01,2024-01-01 10:00+02,2024-01-01 10:00:00,FALSE,\n`,
    });
    expect((await defined(source)).options).toEqual({
      key_columns: ["id"],
      types: { id: "bigint", qty: "bigint", price: "numeric", day: "date", at: "timestamptz", yes: "boolean" },
    });
  });

  test("a decimal comma is stated with its type, and an encoding is used but not saved", async () => {
    const source = files({ "a.csv": Buffer.from("name;größe\nä;1,5\nö;1,234\n", "latin1") });
    expect((await defined(source, { encoding: "windows-1252" })).options).toEqual({
      key_columns: ["name"],
      types: { größe: "numeric" },
      decimal: ",",
    });
  });

  test("the key and the types suit every file, not just the last", async () => {
    const source = files({
      "p-2024-01-31.csv": "id,name,n\nx,a,1\nx,b,02\n",
      "p-2024-02-29.csv": "id,name,n\nx,a,1\ny,b,2\n",
    });
    expect((await defined(source)).options).toEqual({ key_columns: ["name"], at_filename: true });
  });

  test("a row with an empty first cell counts too", async () => {
    const source = files({
      "a.csv": "region,id,name\n,01,a\nnorth,01,b\nnorth,2,c\n",
      "b.csv": "region,id,name\nsouth,5,d\n",
    });
    expect((await defined(source)).options.key_columns).not.toEqual(["id"]);
    expect((await defined(files({ "a.csv": "region,id,n\n,1,007\nnorth,2,8\n" }))).options.types).toEqual({
      id: "bigint",
    });
  });

  test("dated parts of one snapshot are no replay", async () => {
    const source = files({ "o-2024-01.csv": "code\na\nb\n", "o-2024-02.csv": "code\nc\n" });
    expect((await defined(source)).options).toEqual({ key_columns: ["code"] });
  });
});

describe("histories", () => {
  test("periods beside a key of its own make a source, and the history gets other names", async () => {
    const source = await table("id int PRIMARY KEY, valid_from date, valid_to date", "(1, '2024-01-01', NULL)");
    expect((await listTables(db.context(), { pattern: source }))[0].layout).toBeUndefined();
    expect((await describeTable(db.context(), source)).layout).toBeUndefined();
    expect((await defined(source)).options.columns).toEqual({ valid_from: "history_from", valid_to: "history_to" });
  });

  test("a surrogate key does not", async () => {
    const history = await table(
      "item_sk int PRIMARY KEY, id int, valid_from date, valid_to date",
      "(1, 1, '2024-01-01', NULL)",
    );
    expect((await listTables(db.context(), { pattern: history }))[0].layout).toBe("standard");
    expect(await defined(history)).toMatchObject({
      target: history,
      table: undefined,
      options: { key_columns: ["id"] },
    });
  });

  test("a hand-made history's roles and habits are read, with or without a source", async () => {
    const history = await table(
      "id int, nr int, start_date date, gueltig_ab date, gueltig_bis date, aktuell char(1)",
      `(1, 7, NULL, '2023-01-01', '2023-05-31', 'N'), (2, 7, NULL, '2023-06-01', '2099-12-31', 'J')`,
    );
    const roles = {
      key_columns: ["nr"],
      columns: { valid_from: "gueltig_ab", valid_to: "gueltig_bis", is_current: "aktuell" },
      flags: { is_current: ["J", "N"] },
      end_of_time: "2099-12-31",
      period_end: "inclusive",
    };
    expect(await defined(history)).toMatchObject({ target: history, table: undefined, options: roles });
    expect(await optionsOf("nr int", "(7)", { target: history })).toEqual(roles);
  });

  test("versions under a plain id are adopted only when asked", async () => {
    const rows = "(1, 'a', '2024-01-01', '2024-02-01'), (2, 'a', '2024-02-01', NULL)";
    const source = await table("id int PRIMARY KEY, sku text, start_date date, end_date date", rows);
    expect(await defined(source)).toMatchObject({ table: source, notes: expect.stringContaining("--adopt") });
    expect(await defined(source, { adopt: true })).toMatchObject({ target: source, options: { key_columns: ["sku"] } });
  });
});
