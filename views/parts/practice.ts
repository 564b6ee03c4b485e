import { advanceDemo } from "../../src/commands/demo.ts";
import { paragraph } from "../../src/format/line.ts";
import { confirm } from "../dialogs/question.tsx";
import { perform } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

/** Resolves with what happened in the practice shop that day. */
export async function nextDay(shell: Shell): Promise<string | undefined> {
  const text = await perform(shell, "Moving the shop on by a day", advanceDemo);
  if (text === undefined) return undefined;
  shell.notice.set({ kind: "done", text });
  shell.refresh();
  return text;
}

export async function resetPractice(shell: Shell): Promise<void> {
  const text = "Every table and run in it is replaced by a fresh shop. Your saved definitions stay.";
  const question = {
    title: "Reset the practice warehouse?",
    verb: "reset",
    lines: (width: number) => paragraph(text, width),
  };
  if (await confirm(shell, question)) shell.layers.start({ screen: "connect", start: { db: "demo", reset: true } });
}
