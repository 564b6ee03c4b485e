import type { Context } from "../../src/commands/context.ts";
import { type Mend, planMend } from "../../src/commands/mend.ts";
import { planUndo } from "../../src/commands/undo.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { MendRequest } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";

/** It is made anew whenever the preview's note changes. */
type Maker = (note: string | undefined, context: Context) => Mend | Promise<Mend>;

/** Previews a run that has no source. `title` heads the screen: `Repair`. */
export function openMend(shell: Shell, title: string, history: HistoryOptions, make: Maker, note?: string): void {
  const plan: MendRequest["plan"] = async (context, noted) => planMend(context, await make(noted, context));
  shell.layers.open({ screen: "preview", request: { kind: "mend", title, history, note, plan } });
}

/** With `run`, it is refused unless that one is next in line. */
export function openUndo(shell: Shell, history: HistoryOptions, run?: number): void {
  const plan: MendRequest["plan"] = (context, note) => planUndo(context, history, { run, note });
  shell.layers.open({ screen: "preview", request: { kind: "mend", title: "Undo", history, plan } });
}
