import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { refuseLongSheet, Workbook } from "../../src/format/workbook.ts";

const [text, number, time, boolean] = [{}, { numeric: true }, { type: "time" }, { type: "boolean" }].map((kind) => ({
  name: "<c>",
  numeric: false,
  ...kind,
}));

function written(field, cell, looks = {}) {
  const workbook = new Workbook(looks);
  const parts = unzipSync(Buffer.concat([workbook.add({ fields: [field], rows: [[cell]] }), workbook.end()]));
  const [sheet, styles] = ["worksheets/sheet1", "styles"].map((name) => strFromU8(parts[`xl/${name}.xml`]));
  const [, at, type = "n", content] = /<c r="A2" s="(\d+)"(?: t="(\w+)")?>(.*?)<\/c>/s.exec(sheet) ?? [];
  const style = /<cellXfs>(.*)<\/cellXfs>/s.exec(styles)[1].split("/>")[at];
  const format = /formatCode="(.*?)"/.exec(styles)?.[1].replaceAll("&quot;", '"');
  return { sheet, style, cell: content === undefined ? [] : [type, content.replace(/<.*?>/g, ""), format] };
}

test.each([
  [number, "-12.50", "n", "-12.50", "0.00"],
  [number, "123456789012345", "n", "123456789012345", "0"],
  [number, "1234567890123456", "inlineStr", "1234567890123456"],
  [number, "1234567890123.4567891", "inlineStr", "1234567890123.4567891"],
  [number, "0.30000000000000004", "n", "0.30000000000000004"],
  [number, "1e+30", "n", "1e+30"],
  [number, "NaN", "inlineStr", "NaN"],
  [time, "2026-03-01", "n", "46082", "yyyy-mm-dd"],
  [time, "2026-03-01 18:00:00", "n", "46082.75", "yyyy-mm-dd hh:mm:ss"],
  [time, "2026-03-01 06:00:00+05:30", "n", "46082.25", 'yyyy-mm-dd hh:mm:ss "+05:30"'],
  [time, "2026-03-01T12:00:00.000000Z", "n", "46082.5", 'yyyy-mm-dd hh:mm:ss "+00"'],
  [time, "9999-12-31 23:59:59.999999", "n", "2958465.9999999884", "yyyy-mm-dd hh:mm:ss.000"],
  [number, "1e-320", "inlineStr", "1e-320"],
  [time, "1899-12-31", "inlineStr", "1899-12-31"],
  [time, "infinity", "inlineStr", "infinity"],
  [boolean, "f", "b", "0"],
  [text, "007", "inlineStr", "007"],
  [text, "2026-03-01", "inlineStr", "2026-03-01"],
  [text, "=1+1", "inlineStr", "=1+1"],
  [text, "", "inlineStr", ""],
  [text, "<a>&\u001b\r\n_x0041_", "inlineStr", "&lt;a&gt;&amp;_x001B__x000D_\n_x005F_x0041_"],
])("%j holds %j as %s", (field, value, type, content, format = undefined) => {
  expect(written(field, value).cell).toEqual([type, content, format]);
});

test("the header is frozen, NULL is no cell, and a changed cell is marked", () => {
  const { sheet, cell } = written(text, null);
  expect([cell, sheet]).toEqual([[], expect.stringMatching(/ySplit="1".*state="frozen".*&lt;c&gt;.*ref="A1:A2"/s)]);
  expect(written(text, "a").style).not.toContain("fillId");
  expect(written(text, null, { markOf: () => "updated" }).style).toContain("fillId");
});

test("what a sheet cannot hold is refused, not cut", () => {
  expect(() => written(text, "a".repeat(32_768))).toThrow("In row 1, <c> has 32,768 characters");
  expect(() => refuseLongSheet(1_048_576)).toThrow("Export to .csv");
});
