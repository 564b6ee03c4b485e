import type { HistoryOptions } from "../../src/definition/definition.ts";
import { setOption } from "../../src/definition/edit.ts";
import { type Draft, newDraft } from "../define/draft.ts";
import { askSource } from "../define/edit-option.ts";
import { discardDraft } from "../define/save-draft.ts";
import { historyCommands } from "../history/history-commands.ts";
import { bind, type Command, unhinted } from "../keys/commands.ts";
import { openBackfill, openLoad } from "../preview/load-choices.ts";
import type { Shell } from "../shell/shell.ts";
import type { DefinitionItem, Item } from "./items.ts";

/** The saved definition that a table is the target or the source of. */
function definitionFor(name: string, items: readonly Item[]): DefinitionItem | undefined {
  const isIt = (typed: string): boolean => [name, name.replace(/^public\./, "")].includes(typed);
  return items.find((item): item is DefinitionItem => {
    const definition = item.kind === "definition" ? item.definition : undefined;
    return (
      definition !== undefined &&
      (isIt(definition.target) || (definition.source.kind === "table" && isIt(definition.source.name)))
    );
  });
}

export async function createDefinition(shell: Shell, from: Draft = newDraft("")): Promise<void> {
  const yaml = await askSource(shell, from);
  if (yaml !== undefined) shell.layers.open({ screen: "define", draft: { ...from, yaml } });
}

function draftCommands(shell: Shell, draft: Draft, broken: boolean, enterPreviews: boolean): Command[] {
  const define = (): void => shell.layers.open({ screen: "define", draft });
  const mend = broken && "This definition has a mistake. Press d to mend it.";
  const preview = (): unknown => openLoad(shell, { draft });
  return bind("browse", {
    open:
      enterPreviews && !broken ? { run: preview, hint: "preview" } : { run: define, hint: broken ? "mend" : "pick up" },
    preview: mend || { run: preview, hint: enterPreviews ? "" : "preview" },
    define: { run: define, hint: enterPreviews ? "edit" : "" },
    backfill: mend || (() => openBackfill(shell, { draft })),
  });
}

/** What can be done with the selected draft, definition or table. */
export function itemCommands(shell: Shell, item: Item, items: readonly Item[], showRows?: () => void): Command[] {
  const copyName = bind("browse", { copy: () => shell.copy(item.name, "the name") });
  if (item.kind === "draft") {
    const discard = bind("browse", { discard: () => discardDraft(shell, item.draft) });
    return [...draftCommands(shell, item.draft, false, false), ...discard, ...copyName];
  }
  if (item.kind === "definition") {
    const history = item.definition ? historyCommands(shell, item.definition, item.draft) : [];
    return [...draftCommands(shell, item.draft, item.problem !== undefined, true), ...history, ...copyName];
  }
  const saved = definitionFor(item.name, items);
  const isHistory = item.table.layout !== undefined;
  const start = (): Draft => newDraft(setOption("", isHistory ? "target" : "source", item.name));
  const defineNew = (): unknown =>
    isHistory ? createDefinition(shell, start()) : shell.layers.open({ screen: "define", draft: start() });
  const history: HistoryOptions | undefined = saved?.definition ?? (isHistory ? { target: item.name } : undefined);
  const undefinedYet = "No saved definition names this table. Press d to make one.";
  const own = bind("browse", {
    open: showRows && { run: showRows, hint: "rows" },
    define: saved
      ? {
          run: () => shell.layers.open({ screen: "define", draft: saved.draft }),
          hint: isHistory ? "" : "edit definition",
        }
      : { run: defineNew, hint: isHistory ? "define" : "define a history" },
    preview: saved ? () => openLoad(shell, { draft: saved.draft }) : undefinedYet,
    backfill: saved ? unhinted(() => openBackfill(shell, { draft: saved.draft })) : undefinedYet,
  });
  return [...own, ...(history ? historyCommands(shell, history, saved?.draft) : []), ...copyName];
}
