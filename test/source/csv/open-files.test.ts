import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { describeSource } from "../../../src/source/open-source.ts";
import type { SourceRequest } from "../../../src/source/source.ts";
import { useDatabase } from "../../support/database.ts";
import { useFolder } from "../files/folder.ts";
import { readSource } from "../read-source.ts";

const db = useDatabase();
const { file } = useFolder();

beforeAll(() =>
  db.exec(`
    CREATE TYPE mood AS ENUM ('sad', 'fine');
    CREATE DOMAIN tenth AS numeric(5,1) CHECK (VALUE > 0);
    CREATE TABLE typed (id int, "Price" numeric(5,1), code varchar(5) COLLATE "C")`),
);

const read = (content: string | Buffer, options: object = {}, request: Partial<SourceRequest> = {}) =>
  readSource(db.warehouse, { file: file(content), key_columns: "id", ...options }, request);

describe("rows", () => {
  const clean = 'id,name\n1,Köln €\n2,"a,""b""\nc"\n3,\n';
  const rows = [
    ["1", "Köln €"],
    ["2", 'a,"b"\nc'],
    ["3", null],
  ];

  test.each([
    ["clean", clean, {}],
    ["Excel", '\uFEFFsep=;\r\nTitle;;\r\n;;\r\n ID ;name;\r\n1;Köln €;\r\n;;\r\n2;"a,""b""\nc";\r\n3;"";', {}],
    ["mixed endings", 'id|name\r\n1|Köln €\n\n"2"|"a,""b""\nc"\r\n3|\r\n  \n', {}],
    ["CR endings", 'id\tname\r1\tKöln €\r2\t"a,""b""\nc"\r3\t\r', {}],
    ["a space after each separator", 'id, name\n1, Köln €\n2, "a,""b""\nc"\n3, \n', {}],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le"), {}],
    ["UTF-16, big end first", Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(), { encoding: "windows-1252" }],
    ["a mark against encoding", `\uFEFF${clean}`, { encoding: "windows-1252" }],
    ["a separator at each row's end", 'id,name\n1,Köln €,\n2,"a,""b""\nc",\n3,,\n', {}],
    ["gzip", gzipSync(clean), {}],
    ["Windows-1252", Buffer.from(clean.replace("€", "\x80"), "latin1"), { encoding: "windows-1252" }],
  ])("%s", async (_, content, options) => {
    expect((await read(content, options)).rows).toEqual(rows);
  });

  test("text is taken exactly", async () => {
    const cells = [" a ", "NULL", "\\N", "007", '5" disk', "=1+1", "a\tb"];
    const source = await read(`id,v\n${cells.map((cell) => `1,${cell}\n`).join("")}`);
    expect(source.rows.map(([, value]) => value)).toEqual(cells);
  });

  test("a space after a separator is dropped, but not inside quotes", async () => {
    expect((await read('id, a, b\r\n1, x,"big, red"\r\n"2, 3", 5" y, " z"\r\n')).rows).toEqual([
      ["1", "x", "big, red"],
      ["2, 3", '5" y', " z"],
    ]);
  });

  test("spaces in the header alone are not part of the separator", async () => {
    expect((await read("id, a, b\n1, x,y\n")).rows).toEqual([["1", " x", "y"]]);
  });

  test("a file of many pieces loses nothing, and its lines stay right", async () => {
    const body = Array.from({ length: 30_000 }, (_, id) => `${id},"é""\r\n${id}"\r\n`).join("");
    const { rows } = await read(`id,v\r\n${body}`);
    expect(rows).toHaveLength(30_000);
    expect(rows.every(([id, value]) => value === `é"\r\n${id}`)).toBe(true);
    await expect(read(`id,v\r\n${body}2.5,a`, { types: { id: "int" } })).rejects.toThrow(/f.csv:60002: "2.5"/);
    const bytes = Buffer.concat([Buffer.from(`id,v\n${body.repeat(2)}1,`), Buffer.from([0xe9, 10])]);
    await expect(read(bytes)).rejects.toThrow(/f.csv:120002: These bytes are not utf-8/);
  });

  test.each([
    ["id,a\n1,x\n2\n", /:3: This row has 1 cell, but the header on line 1 has 2/],
    ["id,a,b\n1,Smith, Jo,\n", /:2: This row has 4 cells/],
    ['id,a\n1,"x\n2,"y"\n', /:2: A quoted cell/],
    ['id,a\n1,x\n2,"y\n3,z\n', /:3: A quote opens in this row and never closes/],
    ["id,a,\n1,x,y\n", /:2: Column 3 has a value here, but no name/],
    ["id,a\n1,x\nid,a\n", /:3: This row repeats the header/],
    ["id,a,A\n", /:1: Columns 2 and 3 would both be a/],
    [`id,${"é".repeat(32)}\n`, /63 bytes.*rename/],
    ["id,a\n1,x\0\n", /:2: There is a NUL byte/],
    [Buffer.from("id,a\n1,x\n2,\xe9\n", "latin1"), /:3: These bytes.*--encoding windows-1252/],
    [Buffer.from("id,a\n", "utf16le"), /:1: .*UTF-16.*--encoding/],
    ["", /empty/],
  ])("%j is refused", async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test("the first bad cells of every column are refused together, in order of line", async () => {
    const good = "1,2024-01-31,1.5\n".repeat(20_000);
    const content = `id,day,n\n1.5,03/04/2024,1\nx,04/05/2024,1\n1,05/06/2024,1\n1,06/07/2024,1\n${good}1,,1.25\n${good}1\n`;
    const { problems } = await read(content, { types: { id: "int", day: "date", n: "tenth" } }).catch((error) => error);
    expect(problems.map(({ code, cause }) => `${code} ${/csv:(\d+: \S+)/.exec(cause)?.[1]}`)).toEqual([
      'bad_cell 2: "1.5"',
      'ambiguous_date 2: "03/04/2024"',
      'bad_cell 3: "x"',
      'ambiguous_date 3: "04/05/2024"',
      'ambiguous_date 4: "05/06/2024"',
      'bad_cell 20006: "1.25"',
      "bad_row 40007: This",
    ]);
    expect(problems[4].fix).toContain("rest of this column was not checked");
  });

  test("a row has a limit", async () => {
    await expect(read(`id,a\n1,"${"x".repeat(10_300_000)}"\n`)).rejects.toThrow(/:2: .*over 10,000,000 characters/);
  });
});

describe("columns", () => {
  test("take the target's name, type and collation; new ones take types, else text", async () => {
    const options = { types: { Day: "date", price: "text" }, rename: { kürzel: "code" } };
    const target = { schema: "public", name: "typed" };
    const source = await read("ID,price,Kürzel,day,note\n1,2.50,ab,2024-01-31,x\n", options, { target });
    expect(source.types).toEqual([
      "id integer",
      "Price numeric(5,1)",
      "code character varying(5)",
      "day date",
      "note text",
    ]);
    expect(source.columns[2]?.collation).toBe('"C"');
    expect(source.rows).toEqual([["1", "2.5", "ab", "2024-01-31", "x"]]);
  });

  test("that are excluded are not read", async () => {
    const options = { exclude_columns: "a, n", types: { a: "int" }, rename: { "": "n" } };
    expect((await read(",id,a,a\n0,1,x,y\n", options)).rows).toEqual([[null, "1", null]]);
  });

  test.each([
    [{ key_columns: undefined }, /Add key_columns/],
    [{ types: { nme: "int" } }, /d.yaml:1: types names nme.*Did you mean name/],
    [{ types: { name: "int, 1 as b" } }, /is not a type/],
    [{ file: "/no/such.csv" }, /such.csv cannot be read: no such file or directory\./],
    [{ file: "/no/*.csv" }, /No file matches \/no\/\*.csv/],
  ])("%j is refused", async (options, message) => {
    await expect(read("\uFEFFname,id\n", options)).rejects.toThrow(message);
  });

  test("can be described without a key or the rows", async () => {
    const source = await readSource(db.warehouse, { file: file("Title\na;b\n1\n") }, {}, describeSource);
    expect(source).toMatchObject({ types: ["a text", "b text"], rows: [] });
  });
});

describe("several files", () => {
  const files = () => [file("id,town,tier\n1,b,gold\n", "x-2024-02.csv"), file("City;id\na;1\n", "y-20240115.csv")];
  const rename = { town: "city" };

  test("are one snapshot, so they must have the same columns", async () => {
    await expect(read("", { file: files(), rename })).rejects.toThrow(/y-20240115.csv:1: .*lacks tier/);
    expect((await read("", { file: files(), rename, exclude_columns: "tier" })).rows).toHaveLength(2);
  });

  test("are dated by their names", async () => {
    const { dated, rows } = await read("", { file: files(), rename }, { atFilename: true });
    expect(dated?.files).toEqual([
      { name: "y-20240115.csv", date: "2024-01-15", missing: ["tier"] },
      { name: "x-2024-02.csv", date: "2024-02-01", missing: [] },
    ]);
    expect(rows).toEqual([
      ["a", "1", null, "0"],
      ["b", "1", "gold", "1"],
    ]);
  });

  test("the column that dates a replay is a time", async () => {
    await expect(read("id,day\n1,03/04/2024\n", {}, { atColumn: "day" })).rejects.toThrow(/date_order/);
  });
});

describe("a cell", () => {
  const cell = async (type: string, text: string, { separator = ";", ...options }: Record<string, string>) => {
    const content = `id${separator}v\n0${separator}\n1${separator}"${text.replaceAll('"', '""')}"\n`;
    return (await read(content, { types: { v: type }, ...options })).rows[1]?.[1];
  };

  test.each([
    ["int", " 12 ", {}, "12"],
    ["int", "  ", {}, null],
    ["int", "12.0", {}, "12"],
    ["int", "6.67400E+04", {}, "66740"],
    ["numeric", "(0.99)", {}, "-0.99"],
    ["numeric", "1.234,50-", {}, "-1234.50"],
    ["int", "1.234", { decimal: "," }, "1234"],
    ["numeric", "1.234", { separator: "," }, "1.234"],
    ["numeric", "1,234", { decimal: "," }, "1.234"],
    ["numeric", "1,234", { decimal: "." }, "1234"],
    ["numeric", "-12,50", {}, "-12.50"],
    ["numeric", "0.125", {}, "0.125"],
    ["numeric", "1.234.567,8", {}, "1234567.8"],
    ["numeric", "−1\u202f234,5", {}, "-1234.5"],
    ["numeric", "12,34,567.5", {}, "1234567.5"],
    ["numeric", "1.5E-3", {}, "0.0015"],
    ["numeric(5,1)", "1.50", {}, "1.5"],
    ["float8", "1.23457E+11", {}, "123457000000"],
    ["float8", "0.30000000000000004", {}, "0.30000000000000004"],
    ["real", "3.1415927", {}, "3.1415927"],
    ["boolean", "TRUE", {}, "t"],
    ["date", "03/04/2024", { date_order: "dmy" }, "2024-04-03"],
    ["date", "3/4/2024 12:00:00 AM", { date_order: "mdy" }, "2024-03-04"],
    ["date", "31.01.2024 00:00", {}, "2024-01-31"],
    ["date", "20240131", {}, "2024-01-31"],
    ["date", "3-Apr-2024", {}, "2024-04-03"],
    ["date", "Wednesday, April 3, 2024", {}, "2024-04-03"],
    ["timestamp", "1/31/2024 1:05 PM", {}, "2024-01-31 13:05:00"],
    ["timestamp", "2024-01-31T10:00:00.1234560Z", {}, "2024-01-31 10:00:00.123456"],
    ["timestamptz", "2024-01-31 10:00:00+02", {}, "2024-01-31 08:00:00+00"],
    ["time", "1:05 pm", {}, "13:05:00"],
    ["char(3)", "a", {}, "a  "],
    ["json", '{"a": 1}', {}, '{"a": 1}'],
    ["tenth", "1,5", {}, "1.5"],
    ["mood[]", "{sad}", {}, "{sad}"],
  ])("%s takes %j with %j", async (type, text, options, expected) => {
    expect(await cell(type, text, options)).toBe(expected);
  });

  test.each([
    ["numeric", "1,234", { separator: "," }, /Set decimal/],
    ["numeric", "1.234", {}, /Set decimal/],
    ["numeric", "12,5", { separator: "," }, /Set decimal/],
    ["numeric", "1.5", { decimal: "," }, /does not fit decimal/],
    ["numeric", "12 €", {}, /not a number/],
    ["bigint", "1.23457E+11", {}, /lost digits/],
    ["int", "1.5", {}, /not a valid integer/],
    ["int", "1.25E+1", {}, /not a valid integer/],
    ["numeric", "(-1)", {}, /not a number/],
    ["smallint", "40000", {}, /out of range/],
    ["numeric(5,1)", "1.25", {}, /rounded or cut by numeric\(5,1\)/],
    ["numeric(5,1)", "123456", {}, /overflow/],
    ["numeric(5,1)[]", "{1.25}", {}, /rounded or cut/],
    ["real", "16777217", {}, /rounded or cut/],
    ["money", "1.2345", {}, /rounded or cut/],
    ["tenth", "1.25", {}, /rounded or cut/],
    ["tenth", "-1", {}, /check constraint/],
    ["varchar(5)", "abcdef", {}, /rounded or cut/],
    ["varchar(5)", "abcde ", {}, /rounded or cut/],
    ["bit(2)", "101", {}, /rounded or cut/],
    ["mood", "glad", {}, /not a valid mood/],
    ["json", "{", {}, /not a valid json/],
    ["date", "03/04/2024", {}, /Set date_order/],
    ["date", "01/13/2024", { date_order: "dmy" }, /does not fit date_order/],
    ["date", "31.01.24", { date_order: "dmy" }, /two-digit year/],
    ["date", "2024-02-30", {}, /out of range/],
    ["date", "today", {}, /not a date/],
    ["date", "45322", {}, /not a date/],
    ["date", "2024-01-31 00:00:01", {}, /time of day/],
    ["date", "2024-01-31 12:00", {}, /time of day/],
    ["daterange", "[03/04/2024,)", {}, /order cannot be known/],
    ["timestamp(0)", "2024-01-31 10:00:00.5", {}, /rounded or cut/],
    ["timestamp", "2024-01-31 10:00:00.1234567", {}, /rounded or cut/],
    ["timestamp", "2024-01-31 23:59:60", {}, /rounded or cut/],
    ["timestamp[]", '{"2024-01-31 23:59:59.9999999"}', {}, /rounded or cut/],
    ["timestamp", "2024-01-31 10:00:00+02", {}, /has a zone/],
    ["timestamptz", "2024-01-31 10:00 CST", {}, /zone as \+01:00/],
  ])("%s refuses %j with %j", async (type, text, options, message) => {
    const refusal = await cell(type, text, options).catch((error) => error.message);
    expect(refusal).toContain(`f.csv:3: ${JSON.stringify(text)} in column v `);
    expect(refusal).toMatch(message);
  });
});
