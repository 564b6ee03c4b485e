import { describeTable } from "../../src/commands/describe.ts";
import { historyKey } from "../../src/commands/timeline.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { columnNames } from "../../src/definition/option-value.ts";
import { paragraph } from "../../src/format/line.ts";
import { askForm } from "../dialogs/form.tsx";
import { columnSuggester } from "../rows/suggest-columns.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

/** Keys that the user has named in this session, by warehouse and table. */
const namedKeys = new Map<string, readonly string[]>();

/** Asks for the key of a table that another tool filled, where neither a ledger nor an index tells it. */
export async function withKnownKey(shell: Shell, history: HistoryOptions): Promise<HistoryOptions | undefined> {
  const place = `${shell.warehouse.get()?.info.address} ${history.target}`;
  const known = history.keyColumns ?? namedKeys.get(place);
  if (known) return { ...history, keyColumns: known };
  const table = await performRead(shell, "Reading the table", (context) => describeTable(context, history.target));
  if (!table) return undefined;
  if (table.historyKey || !table.layout) return history;
  const keyColumns = await askForm(shell, {
    title: `The key of ${history.target}`,
    intro: (width) => paragraph("Neither a ledger nor an index says which columns identify a row.", width),
    fields: [{ label: "Key columns", placeholder: "separated by commas", suggest: columnSuggester(table.columns) }],
    submit: ([text = ""], handle) =>
      historyKey(shell.context(handle), { ...history, keyColumns: columnNames(text.replaceAll('"', ""), true) }),
  });
  if (keyColumns) namedKeys.set(place, keyColumns);
  return keyColumns && { ...history, keyColumns };
}
