/** A problem's fix names options and commands as the shell has them. Here each becomes something to press. */
import { type OptionName, optionNames, options } from "../../src/definition/options.ts";
import { choose } from "../dialogs/menu.tsx";
import type { Remark } from "../draw/problems.ts";
import type { Handler } from "../keys/commands.ts";
import type { Shell } from "../shell/shell.ts";
import type { Draft } from "./draft.ts";
import { editOption } from "./edit-option.ts";

export interface Way {
  /** With no capital, as the footer has it. */
  readonly label: string;
  readonly note?: string;
  run(): unknown;
}

/** In the order named. An option that is also a plain word counts only with a colon after it. */
export function advisedOptions(problems: readonly Remark[]): OptionName[] {
  const words = problems.flatMap(({ fix }) => fix.match(/(?<![\w{-])[a-z]+(?:(?:_[a-z]+)+\b|(?=: ))/g) ?? []);
  return [...new Set(words)].flatMap((word) => optionNames.find((name) => name === word) ?? []);
}

export function optionWays(
  shell: Shell,
  draft: Draft,
  problems: readonly Remark[],
  edit: (yaml: string) => void,
): Way[] {
  return advisedOptions(problems).map((name) => ({
    label: `set ${name}`,
    note: options[name].meaning,
    async run() {
      const yaml = await editOption(shell, draft, name);
      if (yaml !== undefined) edit(yaml);
    },
  }));
}

/** Takes the only way at once, and asks which of several. */
export function following(shell: Shell, ways: readonly Way[]): Exclude<Handler, string | (() => unknown)> {
  const [only] = ways;
  if (ways.length <= 1) return only && { run: only.run, hint: only.label };
  const choices = ways.map((value) => ({ value, label: value.label, note: value.note }));
  return { run: async () => (await choose(shell, { title: "Follow the advice", choices }))?.run(), hint: "fix it" };
}
