import { beforeAll, describe, expect, test } from "vitest";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { useDatabase } from "../support/database.ts";
import { readSource } from "./read-source.ts";

const db = useDatabase();
const read = (options: object) => readSource(db.warehouse, options);

beforeAll(() =>
  db.exec(`
    CREATE TABLE person (no int PRIMARY KEY, "Town" text, secret text);
    INSERT INTO person VALUES (1, 'Ulm', 'x');
    CREATE TABLE copies (id int, n numeric, doc json, loaded int);
    INSERT INTO copies VALUES (1, 1.0, '{}', 1), (1, 1.0, '{}', 2), (2, NULL, NULL, 1), (2, NULL, NULL, 2), (3, 1, '1', 1), (3, 2, '1', 1)`),
);

describe("rename", () => {
  test("keeps a table's keys, and may hold a spelling that is gone", async () => {
    const source = await read({ source: "person", rename: { no: "id", town: "city", place: "city" } });
    expect(source.types).toEqual(["id integer", "city text", "secret text"]);
    expect(source.uniqueKeys).toMatchObject([{ columns: ["id"], proven: true }]);
    expect(source.rows).toEqual([["1", "Ulm", "x"]]);
  });

  test("swaps the columns of a query", async () => {
    const { types } = await read({ query: "select 1 as a, true as b", rename: { a: "b", b: "a" } });
    expect(types).toEqual(["b integer", "a boolean"]);
  });

  test.each([
    [{ twon: "city" }, /d.yaml:1: rename names twon.*Did you mean Town/],
    [{ Town: "secret" }, /would both be secret/],
  ])("%j is refused", async (rename, message) => {
    await expect(read({ source: "person", rename })).rejects.toThrow(message);
  });

  test("needs no right to an excluded column", async () => {
    const role = await db.role();
    await db.exec(`GRANT SELECT (no, "Town") ON person TO ${role.name}`);
    const options = { source: "person", rename: { no: "id" }, exclude_columns: "secret", duplicates: "identical" };
    expect((await readSource(await db.connect(role.url), options)).rows).toEqual([["1", "Ulm", null]]);
  });
});

test.each([{ source: "copies" }, { query: "select * from copies where random() < 2" }])(
  "identical rows of %j become one, and others stay",
  async (source) => {
    const { rows } = await read({ ...source, key_columns: "id", duplicates: "identical", exclude_columns: "loaded" });
    expect(rows.map(String).sort()).toEqual(["1,1.0,{},", "2,,,", "3,1,1,", "3,2,1,"]);
  },
);

describe("an option that the source has no use for", () => {
  const parse = (yaml: string, overrides = {}) =>
    parseDefinitions(`target: h\n${yaml}`, { path: "d.yaml", overrides }).definitions[0];

  test.each([
    ["source: s\ndecimal: ','", {}, /d.yaml:3: decimal is for files/],
    ["query: select 1\nduplicates: last", {}, /no order.*identical/],
    ["file: a.csv\nsheet: Data", {}, /sheet is only for xlsx files/],
    ["file: a.parquet\nencoding: latin1", {}, /encoding is only for csv, json, jsonl/],
    ["file: a.csv\nsource_db: dbname=x", {}, /source_db is for a table or a query/],
    ["source: s", { encoding: "latin1" }, /--encoding is for files/],
    ["file: a.csv", { encoding: "ansi" }, /no encoding ansi/],
    ["source: s\nsource_db: postgres://u:hunter2@h/d", {}, /^(?!.*hunter2).*holds a password/],
  ])("%j with %j is refused", (yaml, overrides, message) => {
    expect(() => parse(yaml, overrides)).toThrow(message);
  });

  test("goes with the source that the command line replaces", () => {
    expect(parse("file: a.csv\ndecimal: ','", { source: "s" })?.yaml).toBe("target: h\nsource: s\n");
    expect(parse("source: s\nsource_db: dbname=x", { files: ["-"] })).toMatchObject({
      sourceDb: undefined,
      source: { paths: ["-"] },
    });
    expect(parse("file: a.csv\nencoding: utf-16le", { encoding: "latin1" })?.csv.encoding).toBe("latin1");
  });
});

test("null is a value to null_values and quoted_empty", () => {
  const yaml = 'target: h\nfile: a.csv\nnull_values: [NULL, \\N, "-", ""]\nquoted_empty: null';
  const [definition] = parseDefinitions(yaml).definitions;
  expect(definition?.csv).toMatchObject({ nullValues: ["NULL", "\\N", "-", ""], quotedEmpty: "null" });
  expect(parseDefinitions(definition?.yaml ?? "").definitions[0]?.csv).toEqual(definition?.csv);
});
