import { suggestAdoption } from "../../src/commands/adopt.ts";
import { type LastDefinition, lastDefinition } from "../../src/commands/last-definition.ts";
import { setOptions } from "../../src/definition/edit.ts";
import { dim, line, wrapped } from "../../src/format/line.ts";
import { choose } from "../dialogs/menu.tsx";
import { confirm } from "../dialogs/question.tsx";
import { yamlLines } from "../draw/yaml.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import { newDraft } from "./draft.ts";

/** Opens Define on a table that no saved definition names: as a source, or as the history that it is. */
export async function defineTable(shell: Shell, table: string): Promise<void> {
  const found = await performRead(shell, "Looking at the table", async (context) => {
    const last = await lastDefinition(context, table);
    return { last, adoption: last ? undefined : await suggestAdoption(context, table) };
  });
  if (!found) return;
  const { last, adoption } = found;
  const open = (yaml: string | undefined): void => {
    if (yaml !== undefined) shell.layers.open({ screen: "define", draft: newDraft(yaml) });
  };
  if (last) return open((await confirmLast(shell, table, last)) ? last.yaml : undefined);
  const asSource = setOptions("", { source: table });
  if (!adoption?.isHistory && !adoption?.sure) return open(asSource);
  const adopted = setOptions("", { target: table, ...adoption.options });
  const choices = [
    { value: adopted, label: "Adopt it as a history", note: adoption.why },
    {
      value: asSource,
      label: "Keep a history of it",
      note: "It is a source, and its periods are data like any other.",
    },
  ];
  open(await choose(shell, { title: `${table} looks like a history`, choices, initial: adoption.isHistory ? 0 : 1 }));
}

/** Opening it runs its query, so it is shown first. */
function confirmLast(shell: Shell, table: string, { run, recordedBy, yaml }: LastDefinition): Promise<boolean> {
  const intro = `No saved definition names ${table}. This is the one of run ${run}, by ${recordedBy}, from the ledger.`;
  return confirm(shell, {
    title: "Use the definition of its last load?",
    verb: "use it",
    lines: (width) => [...wrapped(dim(intro), width), line(), ...yamlLines(yaml, width)],
  });
}
