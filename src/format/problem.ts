import { describeProblem, type Problem, type Refusal } from "../refusal.ts";
import { redactPasswords } from "../text/redact.ts";
import { printableLines } from "./cell.ts";
import { lines } from "./output.ts";
import type { Style } from "./style.ts";

/** A problem with some of the rows concerned, ready to print. */
export interface ShownProblem extends Problem {
  readonly evidence?: { readonly lines: readonly string[]; readonly rows: readonly object[] };
  readonly suggestion?: object;
}

/** Messages quote data and what was typed. */
function safe(text: string): string {
  return printableLines(redactPasswords(text.trimEnd())).replaceAll("\n", "\n  ");
}

export function problemText({ cause, fix, evidence }: ShownProblem, style: Style): string {
  return lines([
    `${style.red("✗")} ${safe(cause)}`,
    ...(evidence?.lines ?? []).map((line) => `    ${line}`),
    ...(fix === "" ? [] : [`  ${safe(fix)}`]),
  ]);
}

export function noticeText(notice: string, style: Style): string {
  return `${style.yellow("!")} ${safe(notice)}\n`;
}

export function problemJson(problem: ShownProblem): object {
  const { code, retryable = false, evidence, suggestion } = problem;
  return { code, message: redactPasswords(describeProblem(problem)), retryable, rows: evidence?.rows, suggestion };
}

export function refusalJson({ status, problems }: Refusal): object {
  return { status, errors: problems.map(problemJson) };
}
