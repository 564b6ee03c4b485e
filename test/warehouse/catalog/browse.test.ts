import { beforeAll, describe, expect, test } from "vitest";
import { browseRows } from "../../../src/commands/browse.ts";
import { describeTable } from "../../../src/commands/describe.ts";
import { listTables } from "../../../src/commands/tables.ts";
import { useDatabase } from "../../support/database.ts";

const db = useDatabase();

beforeAll(() =>
  db.exec(`
    CREATE SCHEMA dwh; CREATE SCHEMA "My.Stage";
    CREATE TABLE "My.Stage"."Mixed Case" (id int);
    CREATE TABLE dwh.a_b (id int, valid_from date, valid_to date, PRIMARY KEY (id, valid_from));
    CREATE TABLE dwh.axb ("DBT_VALID_FROM" timestamp, "DBT_VALID_TO" timestamp);
    CREATE TABLE dwh.bis (valid_from date, valid_to date, dwh_effective_from timestamptz, dwh_effective_to timestamptz);
    CREATE TABLE dwh.half (valid_from date);
    CREATE TABLE dwh.yore_undo_a_1234 (run int);
    CREATE TABLE dwh.sales (n int) PARTITION BY RANGE (n);
    CREATE TABLE dwh.sales_low PARTITION OF dwh.sales FOR VALUES FROM (0) TO (10);
    CREATE TABLE dwh.sales_high PARTITION OF dwh.sales FOR VALUES FROM (10) TO (99);
    INSERT INTO dwh.sales SELECT generate_series(1, 25); ANALYZE dwh.sales_low, dwh.sales_high;
    CREATE TABLE item (id int PRIMARY KEY, item int, doc json);
    INSERT INTO item SELECT n, n % 3, json_build_object('n', 100 - n) FROM generate_series(60, 1, -1) n;
    CREATE TABLE heap AS SELECT id, item FROM item;
    CREATE VIEW seen AS SELECT * FROM item;
    CREATE SEQUENCE counter;`),
);

describe("listTables", () => {
  const names = async (pattern?: string) => (await listTables(db.context(), { pattern })).map(({ name }) => name);

  test("marks histories, sums partitions and hides what is not the user's", async () => {
    const tables = await listTables(db.context(), { schema: "dwh" });
    expect(tables.map(({ name, layout }) => [name, layout])).toEqual([
      ["a_b", "standard"],
      ["axb", "dbt"],
      ["bis", "bis"],
      ["half", undefined],
      ["sales", undefined],
    ]);
    expect(tables.at(-1)).toMatchObject({ kind: "partitioned table", estimatedRows: 25 });
    expect(await names()).toHaveLength(9);
    expect(await listTables(db.context(), { limit: 2 })).toHaveLength(2);
  });

  test.each([
    ["A_B", ["a_b"]],
    ["dwh.a?b", ["a_b", "axb"]],
    ['"My.Stage".*', ["Mixed Case"]],
    ['"Mixed"*', ["Mixed Case"]],
    ["mixed*", []],
    ["sales*", ["sales"]],
    ["sales_*", ["sales_high", "sales_low"]],
    ["yore_undo*", ["yore_undo_a_1234"]],
    ["pg_class", ["pg_class"]],
    ["information_schema.tables", ["tables"]],
    ["it's %\\", []],
  ])("the pattern %s", async (pattern, expected) => {
    expect(await names(pattern)).toEqual(expected);
  });
});

test("describeTable tells a history's layout, key and indexes", async () => {
  expect(await describeTable(db.context(), "dwh.a_b")).toMatchObject({
    layout: "standard",
    historyKey: ["id"],
    indexes: [{ name: "a_b_pkey", definition: expect.stringContaining("(id, valid_from)") }],
  });
  expect(await describeTable(db.context(), "dwh.axb")).toMatchObject({ layout: "dbt", historyKey: undefined });
  expect((await describeTable(db.context(), "item")).layout).toBeUndefined();
  await expect(describeTable(db.context(), "public.itme")).rejects.toThrow("Did you mean public.item?");
});

describe("browseRows", () => {
  const browse = (name: string, options = {}) => browseRows(db.context(), { schema: "public", name }, options);

  test.each(["item", "heap", "seen"])("pages of %s sorted with ties hold each row once", async (name) => {
    const rows = await browse(name, { sort: { column: "item", descending: true } });
    const all = [];
    for (let offset = 0; offset < 60; offset += 7) all.push(...(await rows.page(db.context(), offset, 7)));
    expect(new Set(all.map(([id]) => id)).size).toBe(60);
    expect(all.map(([, item]) => item).join("")).toBe(["2", "1", "0"].map((item) => item.repeat(20)).join(""));
    // Once they are counted, the later pages are read from the end.
    await rows.count(db.context());
    for (const offset of [28, 35, 56, 60])
      expect(await rows.page(db.context(), offset, 7)).toEqual(all.slice(offset, offset + 7));
  });

  test("orders by the primary key, and sorts json", async () => {
    const first = async (options = {}) => (await (await browse("item", options)).page(db.context(), 0, 1))[0]?.[0];
    expect(await first()).toBe("1");
    expect(await first({ sort: { column: "doc", descending: false } })).toBe("60");
  });

  test("a condition filters, and cannot write", async () => {
    expect(await (await browse("item", { where: "item.id > 50 -- late" })).count(db.context())).toBe(10);
    const writing = await browse("item", { where: "nextval('counter') > 0" });
    await expect(writing.page(db.context(), 0, 1)).rejects.toThrow("read-only");
  });
});
