import { type Line, line } from "../../src/format/line.ts";
import type { Refusal } from "../../src/refusal.ts";
import { problemsLines } from "../draw/problems.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";

/** In place of what could not be read. */
export function failureLines(error: Refusal, width: number, ...hints: readonly Line[]): Line[] {
  const ways = [...hints, hintLine(bindings.everywhere.refresh, "try again")].flatMap((hint) => line("  ", hint));
  return [[], ...problemsLines(error.problems, Math.min(width - 2, 110)), [], ways].map((row) => line(" ", row));
}
