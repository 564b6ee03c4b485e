import { describeProblem, type Problem, type Refusal } from "../refusal.ts";
import { printableLines } from "../text/cell.ts";
import { redactPasswords } from "../text/redact.ts";
import { lines, type Page } from "./output.ts";

/** A problem with some of the rows concerned, ready to print. */
export interface ShownProblem extends Problem {
  readonly evidence?: { readonly lines: readonly string[]; readonly rows: readonly object[] };
  readonly suggestion?: object;
}

/** Broken at spaces, by length rather than by measured width, which is too slow to load for a notice. */
function broken(line: string, width: number): string {
  if (line.length <= width || width < 20 || line.startsWith("LINE ")) return line;
  return line.replace(new RegExp(`(.{1,${width}}|\\S+)(?: +|$)`, "g"), "$1\n").trimEnd();
}

/** Messages quote data and what was typed, wherever they are shown. */
export function safeMessage(text: string): string {
  return printableLines(redactPasswords(text.trimEnd()));
}

/** Lines after the first are indented to clear the mark. */
function message(text: string, { width }: Page): string {
  return safeMessage(text)
    .split("\n")
    .map((line) => broken(line, width - 3))
    .join("\n")
    .replaceAll("\n", "\n  ");
}

export function problemText({ cause, fix, evidence }: ShownProblem, page: Page): string {
  return lines([
    `${page.style.red("✗")} ${message(cause, page)}`,
    ...(evidence?.lines ?? []).map((line) => `    ${line}`),
    ...(fix === "" ? [] : [`  ${message(fix, page)}`]),
  ]);
}

export function noticeText(notice: string, page: Page): string {
  return `${page.style.yellow("!")} ${message(notice, page)}\n`;
}

export function problemJson(problem: ShownProblem): object {
  const { code, retryable = false, evidence, suggestion } = problem;
  return { code, message: redactPasswords(describeProblem(problem)), retryable, rows: evidence?.rows, suggestion };
}

export function refusalJson({ status, problems }: Refusal): object {
  return { status, errors: problems.map(problemJson) };
}
