import fc from "fast-check";
import { expect, test } from "vitest";
import { readOptions, setOption } from "../../src/definition/edit.ts";

const commented = `# Customers
target: dwh.h # the history
# From the CRM
imp: stage.s
key_columns:
  - id # stable
  - region
flags: {is_current: [1, 0]}
`;

test("an edit keeps comments, spellings and the alias in use", () => {
  let yaml = setOption(commented, "target", "dwh.other");
  yaml = setOption(yaml, "source", "stage.t");
  yaml = setOption(yaml, "key_columns", ["id", "2024"]);
  yaml = setOption(yaml, "with_delete", false);
  expect(yaml).toBe(`# Customers
target: dwh.other # the history
# From the CRM
imp: stage.t
key_columns:
  - id # stable
  - "2024"
with_delete: false
flags: {is_current: [1, 0]}
`);
});

test("a query replaces the source, under its comment", () => {
  const yaml = setOption(commented, "query", "select 1\nfrom t");
  expect(yaml).toContain("# From the CRM\nquery: |-\n  select 1\n  from t\nkey_columns:");
  expect(yaml).not.toContain("imp");
});

test("a draft starts from nothing, or from a comment", () => {
  expect(setOption(setOption("", "key_columns", ["a", "b"]), "target", "t")).toBe("target: t\nkey_columns: [a, b]\n");
  expect(setOption("# Mine\n", "target", "t")).toMatch(/^# Mine\n+target: t\n$/);
  expect(setOption(setOption("target: t\n", "target", undefined), "source", "s")).toBe("source: s\n");
});

test("an entry counts definitions only, and CRLF stays", () => {
  const yaml = "- do: sql\r\n- target: a\r\n- target: b\r\n";
  expect(setOption(yaml, "layout", "dbt", 1)).toBe(`${yaml}  layout: dbt\r\n`);
});

test("a half-done draft gives what it has", () => {
  expect(readOptions("curr: s\nkey_columns: a, b\nlayout: nope\nwat: 1")).toEqual({
    source: "s",
    key_columns: ["a", "b"],
  });
  expect(readOptions("target: [")).toEqual({});
});

test("any name that is set is read back", () => {
  const odd = fc.constantFrom("null", "~", "no", "1e3", "a, b", "{{x}}", '"A"."b"', "a: b", "#", "<<", "[x]", "a\nb");
  const name = fc.oneof(odd, fc.string({ minLength: 1 })).filter((text) => text === text.trim());
  fc.assert(
    fc.property(name, fc.uniqueArray(name, { minLength: 1 }), (text, list) => {
      const values = { source: text, data_columns: list, rename: { [text]: text }, end_of_time: null };
      const yaml = Object.entries(values).reduce((draft, [option, value]) => setOption(draft, option, value), "");
      expect(readOptions(yaml)).toEqual(values);
    }),
    { seed: 2, numRuns: 300 },
  );
});
