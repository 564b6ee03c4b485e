/** A problem's fix names options and commands as the shell has them. Here each becomes something to press. */

import { options } from "../../src/definition/options.ts";
import { advisedOptions } from "../../src/format/advised-options.ts";
import { asRefusal } from "../../src/refusal.ts";
import { choose } from "../dialogs/menu.tsx";
import type { Remark } from "../draw/problems.ts";
import type { Handler } from "../keys/commands.ts";
import { report } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import type { Draft } from "./draft.ts";
import { editOption } from "./edit-option.ts";

export interface Way {
  /** With no capital, as the footer has it. */
  readonly label: string;
  readonly note?: string;
  run(): unknown;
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
      const yaml = await editOption(shell, draft, name).catch((error) => report(shell, asRefusal(error)));
      if (typeof yaml === "string") edit(yaml);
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
