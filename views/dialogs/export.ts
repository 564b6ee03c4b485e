import { existsSync } from "node:fs";
import { exportRows } from "../../src/commands/export.ts";
import type { RowList } from "../../src/format/row-stream.ts";
import { Refusal } from "../../src/refusal.ts";
import { counted } from "../../src/text/count.ts";
import { expandHome } from "../../src/text/expand-home.ts";
import type { Rows } from "../../src/warehouse/warehouse.ts";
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

export async function askExport(shell: Shell, subject: string, rows: Rows | RowList): Promise<void> {
  const guard = overwriteGuard();
  const name = subject.replace(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^_|_$/g, "");
  const text = await askForm(shell, {
    title: "Export",
    verb: "export",
    step: "Exporting",
    fields: [
      { label: "File", value: `${name}.csv`, help: "End it in .csv for CSV, or in .jsonl for JSON Lines." },
      {
        label: "Exact values",
        placeholder: "no",
        help: "A CSV export keeps a spreadsheet from running text as a formula. With yes, values are written as they are.",
      },
    ],
    async submit([path = "", exact = ""], handle) {
      guard(path, existsSync(expandHome(path)));
      const count = await exportRows(shell.context(handle), rows, path, { raw: /^y/i.test(exact) });
      return `Wrote ${counted(count, "row")} to ${path}.`;
    },
  });
  if (text) shell.notice.set({ kind: "done", text });
}
