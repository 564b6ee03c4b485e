import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { csvHeader, csvLines } from "../../../src/format/csv.ts";
import { useDatabase } from "../../support/database.ts";
import { readSource } from "../read-source.ts";
import { useFolder } from "./folder.ts";

const db = useDatabase();
const { file } = useFolder();

const types = { id: "bigint", name: "text", price: "numeric(12,2)", day: "date", seen: "timestamp", sold: "boolean" };
const names = Object.keys(types);
const day = 86_400_000;

/** Few values a column, so that a key often keeps its row from one snapshot to the next. */
const maybe = <T>(...values: T[]) => fc.constantFrom<T | null>(null, ...values);
const text = fc.string({
  unit: fc.constantFrom(..."a,;\"'=\\ \t\r\n<&é", "😀", "\uFEFF", "_x0041_"),
  minLength: 1,
  maxLength: 5,
});
const values = fc.tuple(
  fc.oneof(maybe("NULL", "007"), text),
  maybe(1234, -5, 999_999_999_999),
  maybe(0, 19_782, -20_000),
  maybe(1_706_745_599_999, 0),
  maybe(true, false),
);
const snapshot = fc
  .uniqueArray(fc.tuple(fc.constantFrom(1n, 2n, -3n, 9_007_199_254_740_993n), values), {
    selector: ([id]) => id,
    minLength: 1,
  })
  .map((rows) => rows.map(([id, [name, cents, days, millis, sold]]) => ({ id, name, cents, days, millis, sold })));

type Row = ReturnType<typeof snapshot.generate>["value"][number];

const unless = <T, U>(value: T | null, map: (value: T) => U) => (value === null ? null : map(value));

function asText({ id, name, cents, days, millis, sold }: Row) {
  const time = (since1970: number) => new Date(since1970).toISOString().slice(0, 23);
  const price = unless(cents, (count) => (count / 100).toFixed(2));
  return [
    String(id),
    name,
    price,
    unless(days, (count) => time(count * day).slice(0, 10)),
    unless(millis, time),
    unless(sold, String),
  ];
}

function asObject(row: Row) {
  const isBare = (at: number) => at === 0 || at === 2 || at === 5;
  const members = asText(row).map((cell, at) => `"${names[at]}": ${isBare(at) ? cell : JSON.stringify(cell)}`);
  return `{${members}}`;
}

function asCsv(rows: Row[], separator: string, ending: string) {
  const lines = [names, ...rows.map(asText)].map((cells) =>
    cells.map((cell) => (cell === null ? "" : `"${cell.replaceAll('"', '""')}"`)).join(separator),
  );
  return lines.join(ending);
}

function asWorkbook(rows: Row[]) {
  const escaped = (cell: string) =>
    cell.replaceAll("_x", "_x005F_x").replace(/[<&\r]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const words = (cell: string) => `<c t="inlineStr"><is><t xml:space="preserve">${escaped(cell)}</t></is></c>`;
  const number = (value: number, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
  const cells = ({ id, name, cents, days, millis, sold }: Row) => [
    id < 10 ? number(Number(id)) : words(String(id)),
    unless(name, words),
    unless(cents, (count) => number(count / 100)),
    unless(days, (count) => number(count + 25_569, 1)),
    unless(millis, (count) => number(count / day + 25_569, 2)),
    unless(sold, (flag) => `<c t="b"><v>${Number(flag)}</v></c>`),
  ];
  const lines = [[words("A title")], names.map(words), ...rows.map(cells)];
  const link = (id: string) => `<Relationship Id="${id}" Type="x/${id}" Target="${id}.xml"/>`;
  const parts = {
    "xl/workbook.xml": '<workbook><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": `<Relationships>${link("worksheet")}${link("styles")}</Relationships>`,
    "xl/styles.xml":
      '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    "xl/worksheet.xml": `<worksheet>${lines.map((line) => `<row>${line.map((cell) => cell ?? "<c/>").join("")}</row>`).join("")}</worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

function asParquet(rows: Row[]) {
  const columns = [
    [{ type: "INT64" }, (row: Row) => row.id],
    [{ type: "BYTE_ARRAY", converted_type: "UTF8" }, (row: Row) => row.name],
    [{ type: "INT64", converted_type: "DECIMAL", precision: 12, scale: 2 }, (row: Row) => unless(row.cents, BigInt)],
    [{ type: "INT32", converted_type: "DATE" }, (row: Row) => unless(row.days, (count) => new Date(count * day))],
    [
      { type: "INT64", converted_type: "TIMESTAMP_MILLIS" },
      (row: Row) => unless(row.millis, (count) => new Date(count)),
    ],
    [{ type: "BOOLEAN" }, (row: Row) => row.sold],
  ] as const;
  const schema = columns.map(([type], at) => ({
    name: names[at] ?? "",
    repetition_type: "OPTIONAL" as const,
    ...type,
  }));
  const columnData = columns.map(([, pick], at) => ({ name: names[at] ?? "", data: rows.map((row) => pick(row)) }));
  const root = { name: "root", num_children: names.length };
  return new Uint8Array(parquetWriteBuffer({ schema: [root, ...schema], columnData, rowGroupSize: 2 }));
}

const formats: Record<string, (rows: Row[]) => string | Uint8Array> = {
  csv: (rows) => asCsv(rows, ",", "\n"),
  "tsv.gz": (rows) => gzipSync(Buffer.from(`\uFEFF${asCsv(rows, "\t", "\r\n")}`, "utf16le")),
  json: (rows) => `[${rows.map(asObject)}]`,
  jsonl: (rows) => rows.map(asObject).join("\n"),
  xlsx: asWorkbook,
  parquet: asParquet,
};

async function historyOf(target: string, options: object, load: object) {
  const yaml = JSON.stringify({ target, key_columns: "id", max_delete_percent: 100, time_zone: "UTC", ...options });
  const [definition] = parseDefinitions(yaml).definitions;
  if (definition) await applyUnattended(db.context(), definition, load);
  return db.rows(`SELECT ${names}, valid_from, valid_to FROM ${target} ORDER BY id, valid_from`);
}

test("files of any format give the history that the same rows in a table give", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(snapshot, { minLength: 1, maxLength: 3 }), async (snapshots) => {
      const schema = await db.schema();
      await db.exec(`CREATE TABLE ${schema}.s (${Object.entries(types).map((column) => column.join(" "))}, at date)`);
      for (const [index, rows] of snapshots.entries()) {
        const insert = `INSERT INTO ${schema}.s VALUES ($1, $2, $3, $4, $5, $6, '2024-0${index + 1}-01')`;
        for (const row of rows) await db.rows(insert, asText(row));
      }
      const expected = await historyOf(`${schema}.h`, { source: `${schema}.s` }, { atColumn: "at" });
      for (const [count, [ending, write]] of Object.entries(formats).entries()) {
        const files = snapshots.map((rows, index) => file(write(rows), `2024-0${index + 1}.${ending}`));
        const history = await historyOf(`${schema}.h${count}`, { file: files, types }, { atFilename: true });
        expect({ ending, history }).toEqual({ ending, history: expected });
      }
    }),
    { seed: 17, numRuns: Number(process.env.YORE_RUNS ?? 6) },
  );
}, 300_000);

test("the key of a skipped row stays as it is, and a doubt writes nothing", async () => {
  const load = (rows: string, at: string) =>
    historyOf("kept", { file: file(`${names}\n${rows}`), ragged_rows: "skip" }, { at });
  await load("1,a,,,,\n2,b,,,,\n3,c,,,,\n", "2024-01-01");
  await expect(load("1,z,,,,\n2,b,,,,\n3,c,,,,\nTotal,,3,,,\n", "2024-01-15")).rejects.toThrow(/:5: .*total/);
  const history = await load("1,a,,,,\n2,Smith, Jo,,,,x\n", "2024-02-01");
  expect(history.map((row) => [row[1], row.at(-1)?.slice(0, 10)])).toEqual([
    ["a", undefined],
    ["b", undefined],
    ["c", "2024-02-01"],
  ]);
});

test("an export loads back unchanged, or is refused until the definition says how to read it", async () => {
  const cell = fc.oneof(maybe("", "+49 30", "-1", "'tis", "\\N"), text);
  await fc.assert(
    fc.asyncProperty(fc.array(cell, { minLength: 1, maxLength: 6 }), fc.boolean(), async (cells, raw) => {
      const rows = cells.map((value, id) => [String(id), value]);
      const fields = ["id", "v"].map((name) => ({ name, numeric: name === "id" }));
      const options = { file: file(csvHeader(fields, raw) + csvLines(fields, rows, raw)), key_columns: "id" };
      const unaided = await readSource(db.warehouse, options).catch((error) => error);
      if (!unaided.has?.("ambiguous_text")) expect(unaided.rows).toEqual(rows);
      const told = { ...options, quoted_empty: "text", formula_guard: raw ? "keep" : "strip" };
      expect((await readSource(db.warehouse, told)).rows).toEqual(rows);
    }),
    { seed: 17, numRuns: Number(process.env.YORE_RUNS ?? 8) * 5 },
  );
}, 300_000);
