/** What Browse lists, and in which order. */
import type { SavedDraft } from "../../sessions/model.ts";
import { readyDefinitions, type SavedDefinition, savedDefinitions } from "../../src/commands/definitions.ts";
import { demoDefinitions } from "../../src/commands/demo.ts";
import { type Subject, subjectsOf } from "../../src/commands/status.ts";
import type { TableEntry } from "../../src/commands/tables.ts";
import { readOptions } from "../../src/definition/edit.ts";
import { parseTableName } from "../../src/warehouse/catalog/table-name.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { type Draft, draftOfSaved, draftOfStored, draftTitle } from "../define/draft.ts";

interface Named {
  readonly id: string;
  readonly group: string;
  /** Whole, as the filter matches it. */
  readonly name: string;
}

export type DefinitionItem = Named & Subject & { readonly kind: "definition"; readonly draft: Draft };

export type Item =
  | DefinitionItem
  | (Named & { readonly kind: "draft"; readonly draft: Draft; readonly savedAt: string })
  | (Named & { readonly kind: "table"; readonly table: TableEntry });

function itemsOf(saved: SavedDefinition): DefinitionItem[] {
  return subjectsOf(saved).map((subject, entry, all) => {
    const draft = draftOfSaved(saved, entry);
    const name = all.length > 1 ? `${saved.name} › ${subject.history?.target}` : saved.name;
    return { ...subject, kind: "definition", id: draft.id, group: "Definitions", name, draft };
  });
}

/** Those under histories/, and in the practice warehouse its own. */
export function definitionItems(isPractice: boolean): DefinitionItem[] {
  return [...savedDefinitions(), ...readyDefinitions(isPractice ? demoDefinitions() : [])].flatMap(itemsOf);
}

export const elsewhere = "Not in this warehouse";

function draftItem(stored: SavedDraft): Item {
  const draft = draftOfStored(stored);
  const { savedAt } = stored;
  return { kind: "draft", id: `draft ${draft.id}`, group: "Drafts", name: draftTitle(draft), draft, savedAt };
}

function tableItem(table: TableEntry): Item {
  const name = displayName(table);
  return { kind: "table", id: name, group: table.schema, name, table };
}

/** Neither its source table nor its target is among these. One that names no plain table could belong anywhere. */
function isForeign({ yaml, entry }: Draft, tables: readonly TableEntry[]): boolean {
  const { source, target = source } = readOptions(yaml, entry);
  if (source === undefined || target === undefined || source.includes("{{")) return false;
  try {
    return ![source, target]
      .map(parseTableName)
      .some(({ schema, name }) =>
        tables.some((table) => table.name === name && table.schema === (schema ?? table.schema)),
      );
  } catch {
    return false;
  }
}

/** Drafts and files name no connection, so those whose tables are not here come last. Until `tables` are read, all are here. */
export function listItems(
  drafts: readonly SavedDraft[],
  definitions: readonly DefinitionItem[],
  tables: readonly TableEntry[] | undefined,
): Item[] {
  const all = [...drafts.map(draftItem), ...definitions];
  const foreign = all.filter((item) => item.kind !== "table" && tables && isForeign(item.draft, tables));
  const here = all.filter((item) => !foreign.includes(item));
  // A file stands in for the practice definition of its name, and comes before it.
  const isReplaced = (item: Item): boolean =>
    item.kind === "definition" &&
    !item.draft.path &&
    here.find(({ kind, name }) => kind === item.kind && name === item.name) !== item;
  return [
    ...here.filter((item) => !isReplaced(item)),
    ...(tables ?? []).map(tableItem),
    ...foreign.map((item) => ({ ...item, group: elsewhere })),
  ];
}
