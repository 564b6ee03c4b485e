import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { startYore, yore } from "../../support/cli.ts";
import { useDatabase } from "../../support/database.ts";
import { readSource } from "../read-source.ts";
import { useFolder } from "./folder.ts";

const db = useDatabase();
const { folder, file } = useFolder();
const fixture = (name: string) => join(import.meta.dirname, "fixtures", name);
const read = (path: string | string[], options: object = {}) =>
  readSource(db.warehouse, { file: path, key_columns: "id", ...options });

describe("a workbook", () => {
  test.each(["stock.xlsx", "stock-1904.xlsx"])("%s keeps its cells' types", async (name) => {
    const { types, rows, blockers } = await read(fixture(name), { types: { worth: "numeric(4,2)" } });
    expect(types.join(", ")).toBe(
      "id numeric, name text, price numeric, listed date, seen timestamp without time zone, " +
        "opens time without time zone, sold boolean, zip text, worth numeric(4,2)",
    );
    expect(rows).toEqual([
      ["1", " Köln <&> _x000D_\r\n😀", "1.1", "2024-02-28", "2024-01-31 23:59:59", "09:00:00", "t", "01067", "0.30"],
      ["2", "007", "0.0000001", "2024-02-29", "2024-01-31 23:59:59", "09:00:00", "f", "01067", "0.30"],
    ]);
    expect(blockers?.[0]?.cause).toMatch(/xlsx\[Stock\]:7: This row looks like a total/);
  });

  test("an error in a cell is refused, unless it stands for NULL", async () => {
    const options = { sheet: "last year" };
    await expect(read(fixture("stock.xlsx"), options)).rejects.toThrow(/\[Last year\]:2: "#N\/A".*null_values/);
    expect((await read(fixture("stock.xlsx"), { ...options, null_values: "#N/A" })).rows).toEqual([["9", null]]);
  });

  test.each([
    ["stock.xlsx", { sheet: "Stok" }, /no sheet Stok, only Read me, Stock, Last year. Did you mean Stock/],
    ["stock.xlsx", { key_columns: "sku" }, /\[Stock\]:3: No row is a header/],
    ["stock.xlsx", { types: { seen: "date" } }, /:4: .*has a time of day/],
    ["uncalculated.xlsx", {}, /Several sheets.*Sheet, More.*sheet: "Sheet"/],
    ["uncalculated.xlsx", { sheet: "More" }, /:2: .*formula with no stored value/],
  ])("%s with %j is refused", async (name, options, message) => {
    await expect(read(fixture(name), options)).rejects.toThrow(message);
  });

  test("a part past its limit is refused before it is unpacked", async () => {
    const zip = Buffer.from(zipSync(unzipSync(readFileSync(fixture("stock.xlsx")))));
    // The unpacked size stands 22 bytes before a part's name in the archive's directory.
    zip.writeUInt32LE(300_000_000, zip.lastIndexOf("xl/sharedStrings.xml") - 22);
    await expect(read(file(zip, "big.xlsx"))).rejects.toThrow(/sharedStrings.xml is over the limit of 250 MB/);
  });

  test("a sheet that breaks off is refused", async () => {
    const parts = unzipSync(readFileSync(fixture("stock.xlsx")));
    const sheet = Buffer.from(parts["xl/worksheets/sheet2.xml"] ?? []).toString();
    parts["xl/worksheets/sheet2.xml"] = strToU8(sheet.slice(0, sheet.indexOf('<row r="5"')));
    await expect(read(file(zipSync(parts), "half.xlsx"))).rejects.toThrow(/is not a whole workbook/);
  });
});

describe("Parquet", () => {
  test.each(["types.parquet", "types-v2.parquet"])("%s is read exactly", async (name) => {
    const { types, rows } = await read(fixture(name), { types: { tags: "text[]" } });
    expect(types.map((type, at) => [type, ...rows.map((row) => row[at])])).toEqual([
      ["id bigint", "9007199254740993", "-1"],
      ["unsigned numeric", "18446744073709551615", null],
      ["amount numeric(30,10)", "12345678901234567890.1234567891", "-0.0000000001"],
      ["ratio real", "0.1", "NaN"],
      ["instant timestamp with time zone", "2024-01-31 23:59:59.999999+00", "1969-12-31 23:59:59.999999+00"],
      ["local timestamp without time zone", "2024-01-31 23:59:59.123456", null],
      ["day date", "2024-01-31", "0001-01-01"],
      ["opens time without time zone", "09:00:00.001", null],
      ["name text", "", null],
      ["bytes bytea", "\\x00ff", null],
      ["token uuid", "00000000-0000-0000-0000-000000000001", null],
      ["tags text[]", '{"a\\"b",NULL}', "{}"],
      ["parts jsonb", '{"cost": 1.10, "sizes": {"x": 1152921504606846976}}', null],
    ]);
  });

  test("a value that its column would round is refused", async () => {
    const options = { types: { amount: "numeric(30,2)" } };
    await expect(read(fixture("types.parquet"), options)).rejects.toThrow(/parquet, row 1: .*rounded or cut/);
  });
});

describe("JSON", () => {
  const objects = [
    '{"id": 9007199254740993, "v": "1,5", "doc": {"n": 0.10000000000000000001}}',
    '{"doc": "text", "id": 2e2, "v": "", "ok": true}',
  ];

  test.each([
    ["f.json", `[\n${objects.join(",\n")}\n]`, {}],
    ["f.json", `\uFEFF{"ids": [1], "data": {"items": [${objects}]}}`, { rows_at: "data.items" }],
    ["f.jsonl", `${objects.join("\r\n\r\n")}`, {}],
    ["f.ndjson.gz", gzipSync(objects.join("\n")), {}],
    ["f.txt", Buffer.from(`\uFEFF${objects.join("\n")}`, "utf16le"), { format: "jsonl" }],
  ])("%s keeps digits, and nests as jsonb", async (name, content, options) => {
    expect(await read(file(content, name), options)).toMatchObject({
      types: ["id numeric", "v text", "doc jsonb", "ok boolean"],
      rows: [
        ["9007199254740993", "1,5", '{"n": 0.10000000000000000001}', null],
        ["200", "", '"text"', "t"],
      ],
    });
  });

  test("a number is never in doubt, and a string is read as a CSV cell is", async () => {
    const path = file('[{"id": 1.0, "n": 1.234, "day": "31.01.2024"}, {"id": 2, "n": "1.234"}]', "f.json");
    expect((await read(path, { decimal: ",", types: { id: "int", n: "numeric", day: "date" } })).rows).toEqual([
      ["1", "1.234", "2024-01-31"],
      ["2", "1234", null],
    ]);
  });

  test("an empty array is a source with no rows, and a part may lack a name", async () => {
    expect(await read(file("[]", "f.json"))).toMatchObject({ types: ["id text"], rows: [] });
    const parts = [file('[{"id": 1}]', "a.json"), file('{"id": 2, "v": "x"}', "b.jsonl")];
    expect((await read(parts)).rows).toEqual([
      ["1", null],
      ["2", "x"],
    ]);
  });

  test.each([
    ["f.json", '{"data": {"items": [{"id": 1}]}}', /not an array of rows. Try rows_at: data.items/],
    ["f.json", '[{"id": 1},\n{"id": 2}', /f.json:2: This is not valid JSON: it ends in the middle/],
    ["f.json", '[{"id": 1},\n{"id": NaN}]', /f.json:2: This is not valid JSON/],
    ["f.json", '{"id": 1}\n{"id": 2}', /:2: A second JSON document.*format: jsonl/],
    ["f.json", '[{"id": 1}, 2]', /f.json, row 2: This row is not an object/],
    ["f.json", '[{"idd": 1}]', /No column is named id.*Did you mean idd/],
    ["f.json", '[{"id": "a\\u0000"}]', /row 1: .*holds a NUL/],
    ["f.json", `[{"id": ${"[".repeat(5000)}`, /nested over 200 deep/],
    ["f.json", "", /empty/],
    ["f.jsonl", '{"id": 1}\n{"id": 2', /f.jsonl:2: This is not valid JSON/],
    ["f.jsonl", '[{"id": 1}]', /format: json\./],
  ])("%s is refused (%#)", async (name, content, message) => {
    await expect(read(file(content, name))).rejects.toThrow(message);
  });
});

const workbook = readFileSync(fixture("stock.xlsx"));

test.each([
  ["f.ods", "x", /This is a .ods file. yore reads CSV, xlsx/],
  ["f.csv.zip", "x", /This is a .zip file/],
  ["f.csv", workbook, /not csv, but a workbook.*format: xlsx/],
  ["f.csv", '[{"id": 1}]', /not CSV, but JSON/],
  ["f.xlsx", Buffer.from("d0cf11e0a1b11ae1", "hex"), /old .xls workbook, or one with a password/],
  ["f.xlsx", zipSync({ "a.csv": strToU8("id") }), /zip file, but no xlsx/],
  ["f.xlsx", workbook.subarray(0, 2000), /is not a whole workbook/],
  ["f.xlsx", "id,a\n1,2\n", /not a workbook.*format: csv/],
  ["f.parquet", readFileSync(fixture("types.parquet")).subarray(0, 900), /is not a whole Parquet file/],
  ["f.csv.gz", gzipSync("id\n1\n2\n").subarray(0, -4), /is not a whole gzip file/],
])("%s is named for what it is (%#)", async (name, content, message) => {
  await expect(read(file(content, name))).rejects.toThrow(message);
});

describe.skipIf(process.platform === "win32")("a pipe", () => {
  test("with a name is read anew for each load, in any format", async () => {
    const pipe = join(folder, "pipe");
    execFileSync("mkfifo", [pipe]);
    for (const [path, count] of [
      [fixture("types.parquet"), 2],
      [fixture("stock.xlsx"), 2],
      [file(gzipSync("id\n1\n"), "one"), 1],
    ] as const) {
      execFile("cp", [path, pipe]);
      expect((await read(pipe)).rows).toHaveLength(count);
    }
  });

  test.each(["-", "silent"])("that stays silent, as %s does, can be cancelled", async (path) => {
    if (path !== "-") execFileSync("mkfifo", [join(folder, path)]);
    const definition = file("{target: waiting, key_columns: id}", "w.yaml");
    const { child, done } = startYore(["plan", definition, "--file", path, "--db", db.url], { cwd: folder });
    const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query = 'SELECT'";
    await expect.poll(async () => (await db.rows(waiting)).length, { timeout: 20_000 }).toBe(1);
    child.kill("SIGINT");
    expect((await done).stderr).toMatch(/Cancelled/);
  });

  test("is standard input as --file -, for every definition of a list", async () => {
    const definitions = file("[{target: piped1, key_columns: id}, {target: piped2, key_columns: v}]", "d.yaml");
    const { code, stderr } = await yore(["apply", definitions, "--file", "-", "--yes", "--db", db.url], {
      input: "id,v\n1,a\n",
    });
    expect({ code, stderr }).toMatchObject({ code: 0 });
    expect(await db.rows("SELECT a.v, b.id FROM piped1 a, piped2 b")).toEqual([["a", "1"]]);
  });
});
