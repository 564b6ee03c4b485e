/** Messages are written for the shell. Where a key does the same job, the screens say so instead. */

import { capitalised } from "../../src/format/style.ts";
import { bindings } from "../keys/bindings.ts";

const dropFuture = `${bindings.findings.dropFuture.keys[0]} on the Check screen`;
const passGuard = "apply and type the table's name";

/** The shell's words and the screens'. The flags of a load stay, since its form names them. */
export const screenWords: ReadonlyMap<string, string> = new Map([
  ["Pick one of each on the Check screen, or give its mark to --keep", "repair again to pick one of each"],
  ["--drop-future removes", `${dropFuture} removes`],
  ["`yore repair --drop-future`", dropFuture],
  ["`yore check` and `yore repair`", "the Check screen"],
  ["`yore repair`", "a repair"],
  ["apply with --force", passGuard],
  ["Apply with --force", passGuard],
  ["--force retracts", "applying this retracts"],
  ["Leave out --yes to be asked for the table's name, or add --force", `to go ahead, ${passGuard}`],
  ["--encoding windows-1252 for", "windows-1252 for"],
  [", or wait longer with --lock-timeout", ""],
  ["`yore runs`", "the Runs screen"],
  ["`yore retract`", `${bindings.runs.retract.keys[0]} on the Runs screen`],
  ["`yore plan DEF --save FILE`", `${bindings.preview.savePlan.keys[0]} in a preview`],
  ["`yore correct`", "a correction"],
  ["`yore timeline` shows", "the timeline shows"],
  ["use `yore timeline --find TEXT`", `press ${bindings.history.timeline.keys[0]}`],
]);

export function forScreen(message: string): string {
  // A flag at the start names a field of the form in view.
  let text = message.replace(/^--(from|to|where|until)\b/, (_, field: string) => capitalised(field));
  for (const [shell, screen] of screenWords) {
    text = text.replaceAll(shell, (_, at: number, all: string) =>
      at === 0 || all.endsWith(". ", at) ? capitalised(screen) : screen,
    );
  }
  return text;
}
