import { expect, test } from "vitest";
import { problemText } from "../../src/format/problem.ts";
import { plain } from "../../src/format/style.ts";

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
