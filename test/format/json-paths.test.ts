import { expect, test } from "vitest";
import { plainText } from "../../src/format/line.ts";
import { changedFirst, recordLines } from "../../src/format/record.ts";
import { changeLine } from "../../src/format/values.ts";

test.each([
  ['{"city": "Bonn", "zip": 1}', '{"zip":1,"city":"Kiel"}', "address.city Bonn → Kiel"],
  ['{"a": {"b": [1, 2]}}', '{"a": {"b": [1, 3, {"c": 4}]}}', 'address.a.b[1] 2 → 3 · address.a.b[2] ‹none› → {"c":4}'],
  [
    '{"n": 12345678901234567890}',
    '{"n": 12345678901234567891}',
    "address.n 12345678901234567890 → 12345678901234567891",
  ],
  ['{"n": 1, "m": null}', '{"n": "1", "m": "null"}', 'address.n 1 → "1" · address.m null → "null"'],
  ['{"a.b": "", "__proto__": 1}', '{"__proto__": 2}', 'address["a.b"] "" → ‹none› · address.__proto__ 1 → 2'],
  ['{"a": "\\u001b[2J"}', '{"a": []}', "address.a ␛[2J → []"],
  ["{1,2}", "{1,3}", "address {1,2} → {1,3}"],
  ['{"a":1}', '{"a": 1}', 'address {"a":1} → {"a": 1}'],
  [null, '{"a": 1}', 'address NULL → {"a": 1}'],
])("%s to %s reads %s", (old, now, text) => {
  expect(plainText(changeLine(old, now, undefined, "address"))).toBe(text);
});

test("details start with what changed", () => {
  const fields = [
    { name: "id", value: "1" },
    { name: "at", value: '{"city": "Kiel"}', old: '{"city": "Bonn"}' },
    { name: "no", value: "b", old: null },
  ];
  expect(recordLines(changedFirst(fields), 60).map(plainText)).toEqual([
    "at ~ at.city Bonn → Kiel",
    "no - NULL",
    "   + b",
    "id   1",
    'at   {"city": "Kiel"}',
  ]);
});
