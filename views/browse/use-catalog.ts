import type { Context } from "../../src/commands/context.ts";
import { recentRuns } from "../../src/commands/status.ts";
import { listTables } from "../../src/commands/tables.ts";
import type { Run } from "../../src/history/index.ts";
import type { Refusal } from "../../src/refusal.ts";
import { useDerived, useRevision, useShell } from "../shell/hooks.ts";
import { useLoad } from "../shell/use-load.ts";
import { definitionItems, type Item, listItems } from "./items.ts";

export interface Items {
  readonly items: readonly Item[];
  /** The tables have never been read. */
  readonly loading: boolean;
  /** They have been read since the last refresh. */
  readonly settled: boolean;
  readonly error?: Refusal;
}

async function readRecentRuns(context: Context, items: readonly Item[]): Promise<Map<string, Run[]>> {
  const recent = new Map<string, Run[]>();
  for (const item of items) {
    const found = item.kind === "definition" && (await recentRuns(context, item, 30));
    if (found) recent.set(item.id, found);
  }
  return recent;
}

/** Drafts, saved definitions and tables, as one list. */
export function useItems(): Items {
  const shell = useShell();
  const revision = useRevision();
  const definitions = useDerived(() => definitionItems(shell.warehouse.get()?.info.embedded ?? false), [revision]);
  const tables = useLoad("Reading the catalog", (context) => listTables(context), []);
  const items = useDerived(() => listItems(shell.store.drafts(), definitions, tables.last), [definitions, tables.last]);
  return { items, loading: tables.loading && !tables.last, settled: tables.value !== undefined, error: tables.error };
}

/** By a definition's id, newest first. Missing where they are not read yet, or cannot be. */
export function useRecentRuns(items: readonly Item[]): ReadonlyMap<string, readonly Run[]> {
  return useLoad("Reading the ledger", (context) => readRecentRuns(context, items), [items]).last ?? new Map();
}
