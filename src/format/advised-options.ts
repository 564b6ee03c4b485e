import { type OptionName, optionNames } from "../definition/options.ts";
import type { Problem } from "../refusal.ts";

/** The options that some advice names, in order. One that is also a plain word counts only with a colon after it. */
export function advisedOptions(problems: readonly Pick<Problem, "fix">[]): OptionName[] {
  const words = problems.flatMap(({ fix }) => fix.match(/(?<![\w{-])[a-z]+(?:(?:_[a-z]+)+\b|(?=: ))/g) ?? []);
  return [...new Set(words)].flatMap((word) => optionNames.find((name) => name === word) ?? []);
}
