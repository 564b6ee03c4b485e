/** Handing a plan over as a file, and picking one up. */
import { existsSync } from "node:fs";
import { mendOfSaved, savePlan } from "../../src/commands/saved-plan.ts";
import { paragraph } from "../../src/format/line.ts";
import { historyOfSaved, type Plan, readSavedPlan } from "../../src/history/index.ts";
import { completePath } from "../../src/repl/complete-path.ts";
import { printable } from "../../src/text/cell.ts";
import { expandHome } from "../../src/text/expand-home.ts";
import { joinWords, splitWords } from "../../src/text/words.ts";
import { overwriteGuard } from "../dialogs/export.ts";
import { askForm } from "../dialogs/form.tsx";
import type { Shell } from "../shell/shell.ts";
import { openMend } from "./open-mend.ts";

/** A completion comes in quotes where it needs them, and a typed name without. */
function pathOf(typed: string): string {
  return /^['"]/.test(typed) ? (splitWords(typed)[0] ?? "") : typed;
}

export async function askSavePlan(shell: Shell, plan: Plan): Promise<void> {
  const intro =
    "The file holds these very changes, for you or someone else to apply later. Only you can read it. Nothing is written to the warehouse now.";
  const suggested = `${plan.summary.target.replace(/^.*\./, "").replace(/[^\p{L}\p{N}_-]+/gu, "")}.plan`;
  const guard = overwriteGuard();
  const saved = await askForm(shell, {
    title: "Save this plan",
    intro: (width) => paragraph(intro, width),
    fields: [{ label: "File", value: suggested, suggest: completePath }],
    verb: "save",
    step: "Saving the plan",
    async submit([typed], handle) {
      const path = pathOf(typed || suggested);
      guard(path, existsSync(expandHome(path)));
      return `Saved plan ${await savePlan(shell.context(handle), plan, path)}. To write it: yore apply --plan ${joinWords([path])}`;
    },
  });
  if (!saved) return;
  shell.notice.set({ kind: "done", text: saved });
  shell.keep(printable(saved));
}

export async function askOpenPlan(shell: Shell): Promise<void> {
  const saved = await askForm(shell, {
    title: "Open a saved plan",
    fields: [{ label: "File", value: completePath("").find((name) => /\.plan'?$/.test(name)), suggest: completePath }],
    verb: "preview",
    step: "Checking the file",
    submit: ([typed = ""], { signal }) => readSavedPlan(expandHome(pathOf(typed)), signal),
  });
  if (saved) openMend(shell, "Saved plan", historyOfSaved(saved), (note) => mendOfSaved(saved, note));
}
