import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { SourceRequest } from "../../../src/source/source.ts";
import { useDatabase } from "../../support/database.ts";
import { readSource } from "../read-source.ts";
import { useFolder } from "./folder.ts";

const db = useDatabase();
const { file } = useFolder();
const read = (content: string, options: object = {}, request: Partial<SourceRequest> = {}) =>
  readSource(db.warehouse, { file: file(content), key_columns: "id", ...options }, request);
const causes = (problems: readonly { cause: string }[] = []) =>
  problems.map(({ cause }) => cause.replace(/^\S*\//, ""));

describe("ragged rows", () => {
  const content = "id,a,b\n1,x,y\n2,x\n3,Smith, Jo,y\n(3 rows)\n";
  const types = { id: "int" };

  test("of all files are refused together", async () => {
    const files = [
      file(content, "a.csv"),
      file('id,a,b\n4,"x\n', "b.csv"),
      file(`id,a,b\n${"5\n".repeat(12)}`, "c.csv"),
    ];
    const { problems } = await read("", { file: files }).catch((error) => error);
    expect(causes(problems).map((cause) => cause.split(" ", 1)[0])).toEqual([
      ...["a.csv:3:", "a.csv:4:", "a.csv:5:", "b.csv:2:"],
      ...Array.from({ length: 10 }, (_, at) => `c.csv:${at + 2}:`),
      "c.csv",
    ]);
    expect(problems.at(-1).cause).toMatch(/has 2 more bad rows/);
  });

  test("are padded only where they are short", async () => {
    expect((await read("id,a,b\n2,x\n", { ragged_rows: "pad" })).rows).toEqual([["2", "x", null]]);
    await expect(read(content, { ragged_rows: "pad" })).rejects.toThrow(/f.csv:4: This row has 4 cells/);
  });

  test("are counted and listed when skipped, and their keys are spared", async () => {
    expect(await read(`${content}1\n`, { ragged_rows: "skip", types })).toMatchObject({
      rows: [["1", "x", "y"]],
      notices: [expect.stringMatching(/^Skipped 4 rows .*: f.csv:3, f.csv:4, f.csv:5, f.csv:6\./)],
      sparedRows: [["2"], ["3"]],
    });
  });

  test("spare a key wherever a stray separator may have pushed it", async () => {
    const key = "00000000-0000-0000-0000-000000000007";
    const { sparedRows } = await read(`name,id,n\nSmith, Jo,${key},1\n`, {
      ragged_rows: "skip",
      types: { id: "uuid" },
    });
    expect(sparedRows).toEqual([[key]]);
  });

  test("spare their key in their own snapshot, or in all where that cannot be read", async () => {
    const rows = "id,day,v\n1,2024-01-01,a\n1,2024-01-02,a\n2,2024-01-02\n3\n";
    const { sparedRows } = await read(rows, { ragged_rows: "skip", types: { day: "date" } }, { atColumn: "day" });
    expect(sparedRows.map(String)).toEqual(["2,2024-01-02", "3,2024-01-01", "3,2024-01-02"]);
    const files = [file("id,v\n1,a\n", "2024-01.csv"), file("id,v\n1\n", "2024-02.csv")];
    expect((await read("", { file: files, ragged_rows: "skip" }, { atFilename: true })).sparedRows).toEqual([
      ["1", "1"],
    ]);
  });

  test("a separator at the end is harmless, unless it may hide a shifted row", async () => {
    expect((await read("id,a\n1,x\n2,y,\n3,z,,\n")).rows).toHaveLength(3);
    await expect(read("id,n,note\n1,5,\n2,1,234,\n")).rejects.toThrow(/:3: This row has 4 cells/);
  });
});

test("null_values are NULL in every type", async () => {
  const options = { null_values: ["NULL", "\\N", "-"], types: { n: "int" } };
  expect((await read("id,n,v\n1, NULL ,\\N\n2,-,null\n", options)).rows).toEqual([
    ["1", null, null],
    ["2", null, "null"],
  ]);
});

describe("a doubtful row", () => {
  test.each([
    ["totals", "id,name,n\nA,b,1\nTotal,,1\n", /^f.csv:3: This row looks like a total/],
    ["totals", "id,name,n\nA,b,1\nTotal (1 row),,1\n", /^f.csv:3: .*total/],
    ["totals", "id,name,n\n,Subtotal:,1\nA,b,1\n", /^f.csv:2: .*total/],
    ["totals", "id,name,n\nA,b,1\nTotal for all regions,,1\n\n,,\n", /^f.csv:3: The last row/],
    ["units", "id,weight,price\n,(kg),EUR\nA,1.5,2\n", /^f.csv:2: .*units/],
    ["empty_key", "id,name,n\nA,b,1\n,,1\n", /^f.csv:3: This row's key \(id\) is empty/],
    ["shortened_key", "id,n\nA,1\n1.23457E+11,1\n", /^f.csv:3: The key 1.23457E\+11/],
    ["local_time", "id,t\nA,2024-10-27 02:30+01\nB,2024-03-31 02:30\n", /^f.csv:3: .*does not exist in Europe\/Berlin/],
    ["local_time", "id,t\nA,2024-10-27 03:00\nB,27.10.2024 2:30 AM\n", /^f.csv:3: .*comes twice/],
  ])("of %s blocks, and can be skipped or loaded (%#)", async (kind, content, message) => {
    const options = kind === "local_time" ? { time_zone: "Europe/Berlin", types: { t: "timestamptz" } } : {};
    expect(causes((await read(content, options)).blockers)).toEqual([expect.stringMatching(message)]);
    const loaded = await read(content, { ...options, doubtful_rows: { [kind]: "load", empty_key: "load" } });
    expect([loaded.rows.length, loaded.blockers]).toEqual([2, []]);
    const skipping = () => read(content, { ...options, doubtful_rows: { [kind]: "skip" } });
    if (kind === "shortened_key") return expect(skipping).toThrow(/shortened_key cannot be skip/);
    const skipped = await skipping();
    expect([skipped.rows.length, skipped.blockers]).toEqual([1, []]);
    expect(skipped.notices).toEqual([expect.stringMatching(/^Skipped 1 row/)]);
    expect(skipped.sparedRows).toEqual(kind === "local_time" ? [["B"]] : []);
  });

  test.each([
    "id,name\nA,b\nTOTAL,TotalEnergies\n",
    "id,n\nTotal Oil,1\nSUM,2\nSummit,3\n",
    "brand,id,n\nTotal,A1,2\n",
    "id,size\nA,M\nB,L\n",
    "id,n\nA,n/a\nB,2\n",
  ])("%j is data", async (content) => {
    const { blockers, rows } = await read(content);
    expect([blockers, rows.length]).toEqual([[], content.split("\n").length - 2]);
  });

  test("a shortened number outside the key gets a notice", async () => {
    expect((await read("id,ean\n1,4.00638E+12\n")).notices).toEqual([expect.stringMatching(/^f.csv:2: .*shortened/)]);
  });
});

describe("duplicates", () => {
  const content = "id,v,junk\n1,a,x\n2,b,x\n01,c,x\n2,b,y\n";

  test.each([
    ["first", ["1,a,", "2,b,"]],
    ["last", ["1,c,", "2,b,"]],
    ["identical", ["1,a,", "1,c,", "2,b,"]],
  ])("%s", async (duplicates, expected) => {
    const { rows, notices } = await read(content, { duplicates, types: { id: "int" }, exclude_columns: "junk" });
    expect(rows.map(String).sort()).toEqual(expected);
    expect(notices).toEqual([expect.stringMatching(/^Dropped \d/)]);
  });

  test("are settled within each snapshot, and left alone in a log", async () => {
    const rows = "id,at,v\n1,2024-01-01,a\n1,2024-01-01,b\n1,2024-01-02,c\n";
    const replayed = await read(rows, { duplicates: "last" }, { atColumn: "at" });
    expect(replayed.rows.map((row) => row[2])).toEqual(["b", "c"]);
    expect((await read(rows, { duplicates: "last", event_time: "at" })).rows).toHaveLength(3);
    const files = [file("id,v\n1,a\n", "2024-01.csv"), file("id,v\n1,a\n", "2024-02.csv")];
    for (const duplicates of ["first", "identical"]) {
      expect((await read("", { file: files, duplicates }, { atFilename: true })).rows).toHaveLength(2);
      expect((await read("", { file: files, duplicates })).rows).toHaveLength(1);
    }
  });
});

test("a column that dates or marks rows is read even if excluded, and the time by date_order", async () => {
  const options = { event_time: "at", deleted_when: "op = 'D'", exclude_columns: "at, op, junk", date_order: "dmy" };
  expect((await read("id,at,op,junk\n1,03/04/2024,D,x\n", options)).rows).toEqual([
    ["1", "2024-04-03 00:00:00+00", "D", null],
  ]);
});

test("a cell of millions of quotes is read, wherever it stands", async () => {
  const { rows } = await read(`id,v\n1,${"x".repeat(300_000)}\n2,"${'a""'.repeat(1_500_000)}"\n`);
  expect(rows[1]?.[1]).toHaveLength(3_000_000);
});

test("a dated file that is loaded as the present is pointed out", async () => {
  const { notices } = await read("", { file: file("id\n1\n", "Jan 2024.csv") }, { atNow: true });
  expect(notices).toEqual([expect.stringMatching(/^Jan 2024.csv has a date in its name.*--at-filename/)]);
  expect((await read("id\n1\n", {}, { atNow: true })).notices).toEqual([]);
});

test("what may be an export's own marks is refused until the definition says", async () => {
  const content = `id,v\n1,'+49 30\n2,""\n3,''=x\n4,'tis\n`;
  const { problems } = await read(content).catch((error) => error);
  expect(problems.map(({ fix }) => /Set (\w+)/.exec(fix)?.[1])).toEqual([
    "formula_guard",
    "quoted_empty",
    "formula_guard",
  ]);
  const values = async (options: object) => (await read(content, options)).rows.map(([, value]) => value);
  expect(await values({ formula_guard: "strip", quoted_empty: "text" })).toEqual(["+49 30", "", "'=x", "'tis"]);
  expect(await values({ formula_guard: "keep", quoted_empty: null })).toEqual(["'+49 30", null, "''=x", "'tis"]);
});

test("rows far into a file, which may skip being taken apart, are read as the first ones are", async () => {
  const quoted = (cell: fc.Arbitrary<string>) =>
    fc
      .tuple(cell, fc.boolean())
      .map(([text, always]) => (always || /^"|[,;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text));
  const cell = (...texts: string[]) => quoted(fc.constantFrom(...texts));
  const row = fc.tuple(
    cell("a", "a", "b", "c", "d", "e", " f", "", "Total", "Sum of it", "1.23457E+11", "id"),
    quoted(
      fc.oneof(fc.string({ unit: fc.constantFrom(..."ab\\\t\r\n\",; é'=N") }), fc.constantFrom("x", "-", "1.2E+15")),
    ),
    cell("1", "-20", "1.5", "1.2345", "", "-", " 7"),
    cell("2024-01-31 10:00:00+01", "2024-01-31", "2024-10-27 02:30:00", "31.01.2024", ""),
    cell("t", "false", " yes ", "", "-"),
    cell("skipped", "x\ny", ""),
  );
  const options = fc.record({
    quoted_empty: fc.constantFrom("null", "text"),
    formula_guard: fc.constantFrom("keep", "strip"),
    null_values: fc.constantFrom([], ["-"]),
    duplicates: fc.constantFrom("fail", "last"),
    time_zone: fc.constantFrom("UTC", "Europe/Berlin"),
  });
  const fixed = {
    types: { n: "numeric", at: "timestamptz", ok: "boolean" },
    exclude_columns: "junk",
    ragged_rows: "skip",
    doubtful_rows: { totals: "skip", units: "load" },
  };
  const layout = fc.tuple(fc.constantFrom(",", ";"), fc.constantFrom("\n", "\r\n"));
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 4 }),
      options,
      layout,
      async (rows, chosen, [mark, end]) => {
        const lines = (all: string[][]) => all.map((cells) => cells.join(mark) + end).join("");
        const header = lines([["id", "v", "n", "at", "ok", "junk"]]);
        const outcome = async (filler: number) => {
          // This row ends just where the first piece of the file does.
          const first = lines([
            ["first", "", "", "", "", "x".repeat(filler && filler - header.length - 10 - end.length)],
          ]);
          const source = await read(header + first + lines(rows), { ...fixed, ...chosen }).catch((error) => error);
          const { message, blockers, notices, sparedRows } = source;
          return {
            message,
            blockers,
            notices,
            sparedRows,
            rows: source.rows?.map((cells) => JSON.stringify(cells)).sort(),
          };
        };
        expect(await outcome(256 * 1024)).toEqual(await outcome(0));
      },
    ),
    { seed: 17, numRuns: Number(process.env.YORE_RUNS ?? 60) },
  );
}, 600_000);
