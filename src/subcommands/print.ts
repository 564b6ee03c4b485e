import { jsonLine } from "../format/json-lines.ts";
import type { Output } from "../format/output.ts";
import { noticeText, problemText, refusalJson } from "../format/problem.ts";
import { asRefusal } from "../refusal.ts";
import type { Flags } from "./subcommand.ts";

export function printNotices(output: Output, notices: readonly string[]): void {
  for (const notice of notices) output.note(noticeText(notice, output));
}

/** Says why a command stopped, on standard error and, under `--json`, among the results too. */
export async function printRefusal(output: Output, error: unknown, { json }: Flags): Promise<void> {
  const refusal = asRefusal(error);
  for (const problem of refusal.problems) output.note(problemText(problem, output));
  try {
    if (json) await output.write(jsonLine(refusalJson(refusal)));
  } catch {
    // The results cannot be written, and standard error has said why the command stopped.
  }
}
