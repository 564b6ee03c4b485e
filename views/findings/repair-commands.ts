/** The ways into the preview of a repair, an erase and a rename. */
import { describeTable } from "../../src/commands/describe.ts";
import { erasing } from "../../src/commands/erase.ts";
import { type Renaming, renaming } from "../../src/commands/rename.ts";
import { firstDisputes, repairing } from "../../src/commands/repair.ts";
import { historyKey, parseKey } from "../../src/commands/timeline.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { columnNames } from "../../src/definition/option-value.ts";
import { paragraph } from "../../src/format/line.ts";
import type { RepairOptions } from "../../src/history/index.ts";
import { joinWords, splitWords } from "../../src/text/words.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import { askForm } from "../dialogs/form.tsx";
import { openMend } from "../preview/open-mend.ts";
import { columnSuggester } from "../rows/suggest-columns.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import { pickRows } from "./pick-row.tsx";

/** Where rows of one start disagree, it first asks which to keep. */
export async function openRepair(shell: Shell, history: HistoryOptions, options: RepairOptions = {}): Promise<void> {
  const found = await performRead(shell, "Looking for rows that disagree", (context) =>
    firstDisputes(context, history),
  );
  const keep = found && (await pickRows(shell, found.first, found.count));
  const title = options.merge ? "Repair and merge" : "Repair";
  if (keep) openMend(shell, title, history, (note, context) => repairing(context, history, { ...options, keep, note }));
}

export async function askErase(shell: Shell, history: HistoryOptions, key?: readonly Cell[]): Promise<void> {
  const facts = await performRead(shell, "Reading the table", async (context) => ({
    keyColumns: await historyKey(context, history),
    table: await describeTable(context, history.target),
  }));
  if (!facts) return;
  const typed = key && joinWords(key.map((value, index) => `${facts.keyColumns[index]}=${value ?? "\\N"}`));
  const intro =
    "For a person's right to erasure. A preview comes first, and once it is applied nothing brings the values back.";
  const erasure = await askForm(shell, {
    title: `Erase from ${history.target}`,
    intro: (width) => paragraph(intro, width),
    fields: [
      {
        label: "Key",
        value: typed,
        placeholder: facts.keyColumns.join(" "),
        help: "The key's values in order, or as column=value.",
      },
      {
        label: "Columns",
        placeholder: "all: remove the key's rows",
        help: "Keep the key, and set these to NULL in all of its versions.",
        suggest: columnSuggester(facts.table.columns),
      },
      { label: "Note", placeholder: "none", help: "Why, for the ledger. It should not name the person." },
    ],
    verb: "preview",
    submit: async ([words = "", names = "", note], handle) => ({
      key: await parseKey(shell.context(handle), history, splitWords(words)),
      columns: names ? columnNames(names.replaceAll('"', ""), true) : undefined,
      note: note || undefined,
    }),
  });
  if (erasure)
    openMend(shell, "Erase", history, (note, context) => erasing(context, history, { ...erasure, note }), erasure.note);
}

export function openRename(shell: Shell, history: HistoryOptions, names: Renaming): void {
  openMend(shell, "Rename", history, (note, context) => renaming(context, history, names, note));
}

export async function askColumnName(shell: Shell, history: HistoryOptions): Promise<void> {
  const table = await performRead(shell, "Reading the table", (context) => describeTable(context, history.target));
  if (!table) return;
  const names = await askForm(shell, {
    title: `Rename a column of ${history.target}`,
    fields: [
      {
        label: "Column",
        help: "Its old name, also if it has been renamed by hand.",
        suggest: columnSuggester(table.columns),
      },
      { label: "New name" },
    ],
    verb: "preview",
    submit: ([from = "", to = ""]) => ({ from: from.replace(/^"(.*)"$/, "$1"), to }),
  });
  if (names) openRename(shell, history, names);
}

export async function askTableName(shell: Shell, history: HistoryOptions): Promise<void> {
  const table = await askForm(shell, {
    title: `Rename ${history.target}`,
    fields: [{ label: "New name", value: history.target, help: "With another schema, the table moves there." }],
    verb: "preview",
    submit: ([name = ""]) => name,
  });
  if (table) openRename(shell, history, { table });
}
