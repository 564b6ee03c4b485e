import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { fit, pad, textWidth, wrap } from "../../src/format/width.ts";
import { displayCell, printable } from "../../src/text/cell.ts";
import { formatDuration, formatTime } from "../../src/text/time.ts";

test("values that differ look different", () => {
  const cells = [null, "", "NULL", "''", "'NULL'", " ", "a", "a ", " a", "a\u00a0", "a\u200b", "a\t"];
  expect(cells.map(displayCell).join("|")).toBe("NULL|''|'NULL'|''''''|'''NULL'''|' '|a|'a '|' a'|a⍽|a<U+200B>|a␉");
});

test("controls and escapes become symbols", () => {
  expect(printable("\u001b[31mred\r\n\u009b2J\u202e\u007f")).toBe("␛[31mred␍␊<U+009B>2J<U+202E>␡");
});

test("wide characters are never cut in half", () => {
  expect([fit("西安市", 6), fit("西安市", 4), pad("西安市", 4), pad("👩‍🚀", 4, "right")]).toEqual([
    "西安市",
    "西…",
    "西… ",
    "  👩‍🚀",
  ]);
});

test("the quick measure agrees with string-width on every character", () => {
  const all = Array.from({ length: 0x2700 }, (_, code) => printable(String.fromCharCode(code)));
  expect(all.filter((text) => textWidth(text) !== stringWidth(text))).toEqual([]);
});

test("pad gives exactly the width, and wrap loses nothing", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "é", "e\u0301", "漢", "👩‍🚀", "🇪🇪"), maxLength: 40 });
  fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 30 }), (value, width) => {
      expect(stringWidth(pad(value, width))).toBe(width);
      expect(wrap(value, width).join("")).toBe(value);
      expect(wrap(value, width).filter((line) => stringWidth(line) > width)).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.each([
  ["2024-01-31T00:00:00.000000Z", "UTC", "2024-01-31"],
  ["2024-01-31T08:00:00.000000Z", "UTC", "2024-01-31 08:00"],
  ["2024-07-31T22:10:05.123456Z", "UTC", "2024-07-31 22:10:05"],
  ["2024-01-31T08:00:00.000000Z", "XYZ-3", "2024-01-31 08:00:00Z"],
  ["-infinity", "UTC", "-infinity"],
])("%s in %s is %s", (iso, zone, text) => {
  expect(formatTime(iso, zone)).toBe(text);
});

test("durations take the unit that suits them", () => {
  const milliseconds = [12, 3200, 45_000, 300_000, 7 * 3_600_000, 1193 * 86_400_000];
  expect(milliseconds.map(formatDuration)).toEqual(["12 ms", "3.2 s", "45 s", "5 min", "7 h", "1,193 d"]);
});
