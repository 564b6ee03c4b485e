import type { Context } from "../../src/commands/context.ts";
import { asRefusal, type Refusal } from "../../src/refusal.ts";
import { printableLines } from "../../src/text/cell.ts";
import { showText } from "../dialogs/reader.tsx";
import { problemsLines } from "../draw/problems.ts";
import type { Shell } from "./shell.ts";
import { reconnecting } from "./use-load.ts";

/** Says why something stopped. Keys typed ahead counted on its success, so they are dropped. */
export async function report(shell: Shell, refusal: Refusal): Promise<void> {
  shell.keys.drop();
  // In place of the receipt that may be owed.
  if (refusal.has("commit_unknown")) shell.keep(printableLines(refusal.message));
  if (refusal.has("declined") || refusal.has("cancelled")) {
    shell.notice.set({ kind: "warning", text: refusal.problems[0]?.cause ?? "" });
    return;
  }
  await showText(shell, {
    title: refusal.status === "failed" ? "Failed" : "Refused",
    lines: (width) => problemsLines(refusal.problems, width),
    text: refusal.message,
  });
}

/** Runs what a key asked for, once. Later keys wait for it. Resolves with undefined if it stopped. */
export async function perform<T>(
  shell: Shell,
  step: string,
  work: (context: Context) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await shell.tasks.track(step, { holds: shell.layers.topId }, (handle) => work(shell.context(handle)));
  } catch (error) {
    await report(shell, asRefusal(error));
    return undefined;
  }
}

/** Like `perform`, for work that writes nothing and so may be repeated on a new connection. */
export function performRead<T>(
  shell: Shell,
  step: string,
  read: (context: Context) => Promise<T>,
): Promise<T | undefined> {
  return perform(shell, step, (context) => reconnecting(context, read));
}
