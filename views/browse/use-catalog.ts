import type { Context } from "../../src/commands/context.ts";
import { savedDefinitions } from "../../src/commands/definitions.ts";
import { demoDefinitions } from "../../src/commands/demo.ts";
import { runs } from "../../src/commands/runs.ts";
import { listTables } from "../../src/commands/tables.ts";
import type { Definition } from "../../src/definition/definition.ts";
import type { Run } from "../../src/history/ledger/run.ts";
import type { Problem, Refusal } from "../../src/refusal.ts";
import type { TableEntry } from "../../src/warehouse/catalog/list-tables.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { type Draft, draftOfSaved, draftOfStored, draftTitle } from "../define/draft.ts";
import { useDerived, useRevision, useShell } from "../shell/hooks.ts";
import type { Shell } from "../shell/shell.ts";
import { useLoad } from "../shell/use-load.ts";

interface Named {
  readonly id: string;
  readonly group: string;
  /** Whole, as the filter matches it. */
  readonly name: string;
}

export type DefinitionItem = Named & {
  readonly kind: "definition";
  readonly draft: Draft;
  readonly definition?: Definition;
  readonly problem?: Problem;
};

export type Item =
  | DefinitionItem
  | (Named & { readonly kind: "draft"; readonly draft: Draft; readonly savedAt: string })
  | (Named & { readonly kind: "table"; readonly table: TableEntry });

export interface Catalog {
  readonly items: readonly Item[];
  /** By a definition's id, newest first. Missing where they are not read yet, or cannot be. */
  readonly recentRuns: ReadonlyMap<string, readonly Run[]>;
  readonly loading: boolean;
  readonly error?: Refusal;
}

function definitionItems(shell: Shell): DefinitionItem[] {
  const ready = shell.warehouse.get()?.info.embedded ? demoDefinitions() : [];
  return savedDefinitions(ready).flatMap((saved) => {
    const { definitions, problem } = saved;
    return (problem ? [undefined] : definitions).map((definition, entry) => {
      const draft = draftOfSaved(saved, entry);
      const name = definitions.length > 1 ? `${saved.name} › ${definition?.target}` : saved.name;
      return { kind: "definition", id: draft.id, group: "Definitions", name, draft, definition, problem };
    });
  });
}

function draftItems({ store }: Shell): Item[] {
  return store.drafts().map((stored) => {
    const draft = draftOfStored(stored);
    return {
      kind: "draft",
      id: `draft ${draft.id}`,
      group: "Drafts",
      name: draftTitle(draft),
      draft,
      savedAt: stored.savedAt,
    };
  });
}

function tableItem(table: TableEntry): Item {
  const name = displayName(table);
  return { kind: "table", id: name, group: table.schema, name, table };
}

async function readRecentRuns(context: Context, items: readonly DefinitionItem[]): Promise<Map<string, Run[]>> {
  const recent = new Map<string, Run[]>();
  for (const { id, definition } of items) {
    // One definition's trouble shows when it is opened, and must not hide the others' runs.
    const found = definition && (await runs(context, definition, { limit: 30 }).catch(() => undefined));
    if (found) recent.set(id, found);
  }
  return recent;
}

/** Drafts, saved definitions and tables, as one list. */
export function useCatalog(): Catalog {
  const shell = useShell();
  const revision = useRevision();
  const definitions = useDerived(() => definitionItems(shell), [revision]);
  const tables = useLoad("Reading the catalog", async (context) => (await listTables(context, {})).map(tableItem), []);
  const recent = useLoad("Reading the ledger", (context) => readRecentRuns(context, definitions), [definitions]);
  const items = useDerived(
    () => [...draftItems(shell), ...definitions, ...(tables.last ?? [])],
    [definitions, tables.last],
  );
  return { items, recentRuns: recent.last ?? new Map(), loading: tables.loading && !tables.last, error: tables.error };
}
