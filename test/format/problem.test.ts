import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { advisedOptions } from "../../src/format/advised-options.ts";
import { plainText, widthOf } from "../../src/format/line.ts";
import { folded, problemText } from "../../src/format/problem.ts";
import { plain, styleFor } from "../../src/format/style.ts";
import { problemBrief, problemLines } from "../../views/draw/problems.ts";

test("a message is broken at spaces, never inside a word, and sends no escape", () => {
  const problem = {
    code: "x",
    cause: "The key \u001b[2J is there twice in /a/path/that/is/longer/than/a/line today.",
    fix: "Mend it.",
  };
  expect(problemText(problem, { width: 30, style: plain }).split("\n")).toEqual([
    "✗ The key ␛[2J is there twice",
    "  in",
    "  /a/path/that/is/longer/than/a/line",
    "  today.",
    "  Mend it.",
    "",
  ]);
});

const remark = {
  cause: "2 rows of crm.employee share their key with another (id = 1).\nLINE 1: a",
  fix: "Mend their rows with `yore rename staff old new`, or leave those keys out.",
};

test("a command is never broken, and the screens draw a problem as the shell prints it", () => {
  const printed = problemText(remark, { width: 40, style: plain }).trimEnd().split("\n");
  expect(printed).toEqual([
    "✗ 2 rows of crm.employee share their key",
    "  with another (id = 1).",
    "  LINE 1: a",
    "  Mend their rows with",
    "  `yore rename staff old new`, or leave",
    "  those keys out.",
  ]);
  expect(problemLines(remark, 40).map(plainText)).toEqual(printed);
  expect(problemBrief({ ...remark, weight: "warning" }, 40, 2).map(plainText)).toEqual([
    "! 2 rows of crm.employee share their key",
    "  with another (id = 1). …",
  ]);
});

test("in a pane, a long word or wide letters wrap and nothing is lost", () => {
  const cause = `${"東京 ".repeat(20)}/${"long".repeat(20)}`;
  const rows = problemLines({ cause, fix: "" }, 30);
  expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(30);
  expect(rows.map(plainText).join("").replaceAll(" ", "")).toBe(`✗${cause.replaceAll(" ", "")}`);
});

test("a receipt too long for the terminal is folded between words, colours aside", () => {
  const text = `${styleFor(true).green("✓")} Run 2 applied to stage.order_log_history, at 2026-12-02\n  + 1 new\n`;
  expect(stripVTControlCharacters(folded(text, { width: 50, style: plain }))).toBe(
    "✓ Run 2 applied to stage.order_log_history, at\n  2026-12-02\n  + 1 new\n",
  );
});

test("advice names an option by its underscore or its colon, and never by a plain word", () => {
  const fix = "Add the columns to key_columns, or name event_time. duplicates: identical drops copies from a file.";
  expect(advisedOptions([{ fix }, { fix: "Use --at-column, or key_columns." }])).toEqual([
    "key_columns",
    "event_time",
    "duplicates",
  ]);
});
