import { type Mend, planMend } from "../../src/commands/mend.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Shell } from "../shell/shell.ts";

/** Previews a run that has no source. `title` heads the screen: `Undo`. */
export function openMend(shell: Shell, title: string, history: HistoryOptions, mend: Mend): void {
  shell.layers.open({
    screen: "preview",
    request: { kind: "mend", title, history, plan: (context) => planMend(context, mend) },
  });
}
