import { stripVTControlCharacters } from "node:util";
import { describeProblem, type Problem, type Refusal } from "../refusal.ts";
import { printableLines } from "../text/cell.ts";
import { redactPasswords } from "../text/redact.ts";
import type { Page } from "./output.ts";

/** A problem with some of the rows concerned, ready to print. */
export interface ShownProblem extends Problem {
  readonly evidence?: { readonly lines: readonly string[]; readonly rows: readonly object[] };
  readonly suggestion?: object;
}

/** A command between backticks stays on one line, to be copied. */
const words = /\s*(?:`[^`]{1,60}`|\S)+/g;

/** Broken at spaces, by length rather than by measured width, which is too slow to load for a notice. */
function broken(line: string, width: number): string[] {
  if (line.length <= width || width < 20 || line.startsWith("LINE ")) return [line];
  const rows: string[] = [];
  for (const word of line.match(words) ?? []) {
    const longer = rows.length > 0 ? rows.at(-1) + word : undefined;
    if (longer && stripVTControlCharacters(longer).length <= width) rows[rows.length - 1] = longer;
    else rows.push(longer ? word.trimStart() : word);
  }
  return rows;
}

/** Sentences for a terminal, which would break them inside a word. What runs on is indented. */
export function folded(text: string, { width }: Page): string {
  return text.replace(/^.+$/gm, (line) =>
    stripVTControlCharacters(line).length <= width ? line : broken(line, width - 2).join("\n  "),
  );
}

/** Messages quote data and what was typed, wherever they are shown. */
function safeMessage(text: string): string {
  return printableLines(redactPasswords(text.trimEnd()));
}

function message(text: string, { width, style }: Page): string[][] {
  const marked = (row: string): string => row.replace(/`[^`]+`/g, (command) => style.cyan(command));
  return (text === "" ? [] : safeMessage(text).split("\n")).map((line) => broken(line, width - 2).map(marked));
}

/** A problem stops the work. A warning does not, or not by itself, and a notice only tells. */
export type Weight = "problem" | "warning" | "notice";

/** The one layout, for the shell and the screens: a mark and the cause, any rows concerned, and the fix. */
export function problemText(
  { cause, fix, evidence }: Omit<ShownProblem, "code">,
  page: Page,
  weight: Weight = "problem",
): string {
  const { bold, red, yellow } = page.style;
  const [headline = [], ...details] = message(cause, page);
  const rows = [
    ...headline.map((row) => (weight === "notice" ? row : bold(row))),
    ...details.flat(),
    ...(evidence?.lines ?? []).map((line) => `  ${line}`),
    ...message(fix, page).flat(),
  ];
  return `${weight === "problem" ? red("✗") : yellow("!")} ${rows.join("\n  ")}\n`;
}

export function noticeText(notice: string, page: Page): string {
  return problemText({ cause: notice, fix: "" }, page, "notice");
}

export function problemJson(problem: ShownProblem): object {
  const { code, retryable = false, evidence, suggestion } = problem;
  return { code, message: redactPasswords(describeProblem(problem)), retryable, rows: evidence?.rows, suggestion };
}

export function refusalJson({ status, problems }: Refusal): object {
  return { status, errors: problems.map(problemJson) };
}
