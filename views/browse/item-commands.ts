import type { HistoryOptions } from "../../src/definition/definition.ts";
import { defineTable } from "../define/define-table.ts";
import { type Draft, newDraft } from "../define/draft.ts";
import { askSource } from "../define/edit-option.ts";
import { askOtherTable } from "../define/other-database.ts";
import { discardDraft } from "../define/save-draft.ts";
import { historyCommands } from "../history/history-commands.ts";
import { bindings } from "../keys/bindings.ts";
import { bind, type Command, unhinted } from "../keys/commands.ts";
import { openBackfill, openLoad } from "../preview/load-choices.ts";
import type { Shell } from "../shell/shell.ts";
import type { DefinitionItem, Item } from "./items.ts";

/** The saved definition that a table is the target or the source of. */
function definitionFor(name: string, items: readonly Item[]): DefinitionItem | undefined {
  const isIt = (typed: string): boolean => [name, name.replace(/^public\./, "")].includes(typed);
  return items
    .filter((item) => item.kind === "definition")
    .find(
      ({ history, definition }) =>
        (history && isIt(history.target)) || (definition?.source.kind === "table" && isIt(definition.source.name)),
    );
}

async function openNew(shell: Shell, ask: (empty: Draft) => Promise<string | undefined>): Promise<void> {
  const empty = newDraft("");
  const yaml = await ask(empty);
  if (yaml !== undefined) shell.layers.open({ screen: "define", draft: { ...empty, yaml } });
}

export function createDefinition(shell: Shell): Promise<void> {
  return openNew(shell, (empty) => askSource(shell, empty));
}

/** It offers a database that a definition reads already. */
export function defineFromOtherDatabase(shell: Shell, items: readonly Item[]): Promise<void> {
  const known = items.map((item) => (item.kind === "definition" ? item.definition?.sourceDb : undefined)).find(Boolean);
  return openNew(shell, (empty) => askOtherTable(shell, empty, known));
}

/** `unloadable` says why it cannot be previewed. */
function draftCommands(shell: Shell, draft: Draft, unloadable?: string): Command[] {
  const define = (): void => shell.layers.open({ screen: "define", draft });
  const preview = (): unknown => openLoad(shell, { draft });
  const enterPreviews = !unloadable && draft.savedYaml !== undefined;
  return bind("browse", {
    open: enterPreviews ? { run: preview, hint: "preview" } : { run: define, hint: unloadable ? "edit" : "pick up" },
    preview: unloadable ?? { run: preview, hint: enterPreviews ? "" : "preview" },
    define: { run: define, hint: enterPreviews ? "edit" : "" },
    backfill: unloadable ?? (() => openBackfill(shell, { draft })),
  });
}

/** Why a definition cannot be loaded, if so. */
export function whyUnloadable({ definition, problem }: DefinitionItem): string | undefined {
  if (problem) return "This definition has a mistake. Press d to mend it.";
  return definition ? undefined : "This definition has no source, so it is only read. Press d to give it one.";
}

export function noHistory(reason: string | undefined): Command[] {
  return bind("history", Object.fromEntries(Object.keys(bindings.history).map((action) => [action, reason])));
}

/** What can be done with the selected draft, definition or table. */
export function itemCommands(shell: Shell, item: Item, items: readonly Item[], showRows?: () => void): Command[] {
  const copyName = bind("browse", { copy: () => shell.copy(item.name, "the name") });
  if (item.kind === "draft") {
    const discard = bind("browse", { discard: () => discardDraft(shell, item.draft) });
    return [...draftCommands(shell, item.draft), ...discard, ...copyName];
  }
  if (item.kind === "definition") {
    const history = item.history ? historyCommands(shell, item.history, item.draft) : noHistory(whyUnloadable(item));
    return [...draftCommands(shell, item.draft, whyUnloadable(item)), ...history, ...copyName];
  }
  const saved = definitionFor(item.name, items);
  const isHistory = item.table.layout !== undefined;
  const defineNew = (): unknown => defineTable(shell, item.name);
  const history: HistoryOptions | undefined = saved?.history ?? (isHistory ? { target: item.name } : undefined);
  const undefinedYet = "No saved definition names this table. Press d to make one.";
  const own = bind("browse", {
    open: showRows && { run: showRows, hint: "rows" },
    define: saved
      ? {
          run: () => shell.layers.open({ screen: "define", draft: saved.draft }),
          hint: isHistory ? "" : "edit definition",
        }
      : { run: defineNew, hint: isHistory ? "define" : "define a history" },
    preview: saved
      ? (whyUnloadable(saved) ?? (() => openLoad(shell, { draft: saved.draft })))
      : isHistory
        ? defineNew
        : undefinedYet,
    backfill: saved
      ? (whyUnloadable(saved) ?? unhinted(() => openBackfill(shell, { draft: saved.draft })))
      : undefinedYet,
  });
  return [
    ...own,
    ...(history
      ? historyCommands(shell, history, saved?.draft)
      : noHistory("This table has no history yet. Press d to define one.")),
    ...copyName,
  ];
}
