import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../../src/refusal.ts";
import { findHeader } from "../../../src/source/csv/header.ts";

const find = (text: string) => findHeader(text, ["id"], { "No.": "id" }, "f.csv");

test.each([
  ["id,a\n1,2", { names: ["id", "a"], separator: ",", line: 1, end: 5 }],
  ['sep=;\r\n"Report\r\n\r\na, b; ID \r\n', { names: ["a, b", "ID"], separator: ";", line: 4 }],
  ["id\t\t\nno.\ta\n", { names: ["id", "a"], separator: "\t", line: 2 }],
  ['"a\nb"|id\r\n', { names: ["a\nb", "id"], separator: "|", line: 1 }],
  ["Title\rid\r1\r", { names: ["id"], separator: undefined, newline: "\r", line: 2 }],
])("the header of %j", (text, header) => {
  expect(find(text)).toMatchObject(header);
});

test("a missing header gets the nearest name", () => {
  expect(() => find("Title\nidd,name\n1,a\n")).toThrow(/f.csv:2: .*lacks id. Did you mean idd\?.*rename/);
  expect(() => find("\n\n")).toThrow(/empty/);
});

const junk = fc.string({ unit: fc.constantFrom(...'",;\t|\n\r ab'), maxLength: 30 });

test("a header is found under any title, with any separator and names", () => {
  const title = junk.map((text) => `${text.replaceAll('"', "")}\n`);
  const names = fc.array(
    junk.map((text) => `<${text.replace(/[\r\n]/g, "")}>`),
    { minLength: 1, maxLength: 4 },
  );
  fc.assert(
    fc.property(title, names, fc.constantFrom(...",;\t|"), (above, others, separator) => {
      const row = [...others.map((name) => `"${name.replaceAll('"', '""')}"`), "id"].join(separator);
      const text = `${above}${row}\r\n`;
      expect(find(`${text}rest`)).toMatchObject({ names: [...others, "id"], separator, end: text.length });
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("any text gives a header with the key, or a refusal", () => {
  fc.assert(
    fc.property(junk, junk, (before, after) => {
      try {
        expect(find(`${before}id${after}`).names).toContain("id");
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }),
    { seed: 6, numRuns: 1000 },
  );
});
