import { existsSync } from "node:fs";
import type { Context } from "../../src/commands/context.ts";
import { type Exportable, type ExportOptions, exportRows, wroteText } from "../../src/commands/export.ts";
import { Refusal } from "../../src/refusal.ts";
import { expandHome } from "../../src/text/expand-home.ts";
import type { Shell } from "../shell/shell.ts";
import { askForm } from "./form.tsx";

/** Refuses a file that exists the first time that it is named, so a second Enter is the answer "replace it". */
export function overwriteGuard(): (path: string, exists: boolean) => void {
  let warned: string | undefined;
  return (path, exists) => {
    if (!exists || warned === path) return;
    warned = path;
    const fix = "Press Enter again to replace it, or give another name.";
    throw new Refusal({ code: "file_exists", cause: `${path} exists already.`, fix });
  };
}

const endings = [".xlsx", ".html", ".jsonl", ".csv"];

export async function askExport(shell: Shell, subject: string, what: Exportable): Promise<void> {
  const isChanges = "plan" in what || "diff" in what;
  const save: Save = (context, path, options) => exportRows(context, what, path, options);
  await askToSave(shell, subject, save, isChanges);
}

type Save = (context: Context, path: string, options: ExportOptions) => Promise<number>;

export async function askToSave(shell: Shell, subject: string, save: Save, isChanges: boolean = false): Promise<void> {
  const guard = overwriteGuard();
  const name = subject.replace(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^_|_$/g, "");
  const exact = "CSV keeps a spreadsheet from running text as a formula. With yes, values are written as they are.";
  const perValue = "One row for each changed value: key, time, column, old and new. It suits a pivot table.";
  const text = await askForm(shell, {
    title: "Export",
    verb: "export",
    step: "Exporting",
    fields: [
      {
        label: "File",
        value: `${name}.csv`,
        help: "Tab steps through the formats. .xlsx is for Excel, and .html is a page that anyone can read.",
        variants: (text) => endings.map((ending) => (text.replace(/\.[^./]*$/, "") || name) + ending),
      },
      { label: "Exact values", toggle: true, help: exact },
      ...(isChanges ? [{ label: "Per value", toggle: true, help: perValue }] : []),
    ],
    async submit([path = "", raw, byValue], handle) {
      guard(path, existsSync(expandHome(path)));
      return wroteText(
        await save(shell.context(handle), path, { raw: raw === "yes", perValue: byValue === "yes" }),
        path,
      );
    },
  });
  if (text) shell.notice.set({ kind: "done", text });
}
