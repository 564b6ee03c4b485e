import type { Context } from "../../src/commands/context.ts";
import { recentRuns } from "../../src/commands/status.ts";
import { listTables } from "../../src/commands/tables.ts";
import type { Run } from "../../src/history/index.ts";
import type { Refusal } from "../../src/refusal.ts";
import { useDerived, useRevision, useShell } from "../shell/hooks.ts";
import { useLoad } from "../shell/use-load.ts";
import { type DefinitionItem, definitionItems, type Item, listItems } from "./items.ts";

export interface Catalog {
  readonly items: readonly Item[];
  /** By a definition's id, newest first. Missing where they are not read yet, or cannot be. */
  readonly recentRuns: ReadonlyMap<string, readonly Run[]>;
  readonly loading: boolean;
  readonly error?: Refusal;
}

async function readRecentRuns(context: Context, items: readonly DefinitionItem[]): Promise<Map<string, Run[]>> {
  const recent = new Map<string, Run[]>();
  for (const item of items) {
    const found = await recentRuns(context, item, 30);
    if (found) recent.set(item.id, found);
  }
  return recent;
}

/** Drafts, saved definitions and tables, as one list. */
export function useCatalog(): Catalog {
  const shell = useShell();
  const revision = useRevision();
  const definitions = useDerived(() => definitionItems(shell.warehouse.get()?.info.embedded ?? false), [revision]);
  const tables = useLoad("Reading the catalog", (context) => listTables(context), []);
  const recent = useLoad("Reading the ledger", (context) => readRecentRuns(context, definitions), [definitions]);
  const items = useDerived(() => listItems(shell.store.drafts(), definitions, tables.last), [definitions, tables.last]);
  return { items, recentRuns: recent.last ?? new Map(), loading: tables.loading && !tables.last, error: tables.error };
}
