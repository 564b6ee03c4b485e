import { expect, test } from "vitest";
import { type Expanded, RowText } from "../../src/format/row-text.ts";
import { plain } from "../../src/format/style.ts";

const fields = [
  { name: "id", numeric: true },
  { name: "note", numeric: false },
];
const long = "a long note that goes on and on";

function draw(width: number, expanded: Expanded, ...batches: (string | null)[][][]) {
  const text = new RowText(fields, { width, style: plain }, expanded);
  return (batches.map((rows) => text.batch(rows)).join("") + text.footer("rows", "\\x")).trimEnd().split("\n");
}

test("a table that is too wide has its long values cut, and says so", () => {
  const rows = [
    ["7", long],
    ["10", null],
  ];
  expect(draw(24, "auto", rows)).toEqual([
    "id  note",
    "──  ───────────────────",
    " 7  a long note that g…",
    "10  NULL",
    "(rows; \\x shows long values whole)",
  ]);
});

test("a value in a later batch is not cut to the first batch's width", () => {
  expect(draw(80, "auto", [["1", "a"]], [["12345", long]])[3]).toBe(`12345  ${long}`);
});

test("a table that cannot fit becomes records, with line breaks kept and escapes shown", () => {
  expect(draw(12, "auto", [["1", `${long}\n\u001b[2J`]])).toEqual([
    "─ 1 ────────────",
    "id   │ 1",
    `note │ ${long}`,
    "     │ ␛[2J",
    "(rows)",
  ]);
});
