import { connectSource } from "../../src/commands/connect.ts";
import { listTables, type TableEntry } from "../../src/commands/tables.ts";
import { setOption } from "../../src/definition/edit.ts";
import { dim, line } from "../../src/format/line.ts";
import { Refusal } from "../../src/refusal.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { newDraft } from "../define/draft.ts";
import { askForm } from "../dialogs/form.tsx";
import { choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";
import { sizeText } from "./browse-lines.ts";
import type { Item } from "./items.ts";

/** Lists the tables of another database, and opens Define on one of them with `source_db` filled in. */
export async function defineFromOtherDatabase(shell: Shell, items: readonly Item[]): Promise<void> {
  const known = [...new Set(items.flatMap((item) => (item.kind === "definition" && item.definition?.sourceDb) || []))];
  const help =
    "A URL, key=value text or service=NAME. It is saved in the definition, so its password belongs in ~/.pgpass.";
  const opened = await askForm<{ text: string; tables: TableEntry[] }>(shell, {
    title: "A source in another database",
    fields: [
      { label: "Connection", value: known[0], help, suggest: (typed) => known.filter((text) => text.includes(typed)) },
    ],
    verb: "list its tables",
    step: "Connecting",
    async submit([text], handle) {
      if (!text) throw new Refusal({ code: "bad_option", cause: "The connection is empty.", fix: "Type one." });
      const warehouse = await connectSource(text, handle);
      const tables = await listTables({ ...shell.context(handle), warehouse }).finally(() => warehouse.close());
      if (tables.length > 0) return { text, tables };
      throw new Refusal({ code: "unknown_table", cause: `${warehouse.info.label} has no tables.`, fix: "" });
    },
  });
  if (!opened) return;
  const source = await choose(shell, {
    title: "Define a history of",
    choices: opened.tables.map((table) => ({
      value: displayName(table),
      label: line(displayName(table), "  ", dim(sizeText(table))),
    })),
  });
  if (source === undefined) return;
  shell.layers.open({
    screen: "define",
    draft: newDraft(setOption(setOption("", "source", source), "source_db", opened.text)),
  });
}
