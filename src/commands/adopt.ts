import { hasBusinessKey, historySettings, recogniseLayout } from "../history/index.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import { findTable } from "../warehouse/catalog/describe-table.ts";
import { resolveTableName } from "../warehouse/catalog/table-name.ts";
import type { Context } from "./context.ts";
import { periodColumns, suggestRoles } from "./examine/suggest-roles.ts";
import type { Suggestion } from "./examine/suggestion.ts";
import { lastDefinition } from "./last-definition.ts";

export interface Adoption extends Suggestion {
  /** Its names or its data say so, and it has no key that makes its periods mere facts of a row. */
  readonly isHistory: boolean;
}

interface AdoptionRequest {
  readonly key?: readonly string[];
  /** Someone said that it is a history, so it is read however large and however unlikely it is. */
  readonly meant?: boolean;
}

const ROWS_READ_ON_A_HUNCH = 100_000;

/** How to read an existing table as a history, if it has period columns under any of their usual names. */
export function suggestAdoption(
  context: Context,
  typed: string,
  { key, meant }: AdoptionRequest = {},
): Promise<Adoption | undefined> {
  return context.warehouse.use("read", context.signal, async (db) => {
    const table = await findTable(db, await resolveTableName(db, typed));
    const period = table && periodColumns(table);
    if (!table || !period || key?.some((name) => matchColumn(period, name))) return undefined;
    const names = namesOf(table.columns);
    const isSource = hasBusinessKey(names, table.uniqueKeys);
    if (isSource && !meant && (table.estimatedRows ?? 0) > ROWS_READ_ON_A_HUNCH) return undefined;
    context.progress("Looking at the periods");
    const stated = key?.flatMap((name) => matchColumn(table.columns, name) ?? []);
    const found = await db.transaction(
      () => suggestRoles(db, table, stated?.length ? stated : undefined),
      `BEGIN READ ONLY; ${historySettings("UTC")}`,
    );
    const layout = recogniseLayout(names);
    const isOwn = layout !== undefined && layout !== "standard";
    const isHistory = isOwn || (!isSource && (layout !== undefined || found?.sure));
    return found && { ...found, isHistory: Boolean(isHistory) };
  });
}

/** How a load must read a target that exists, but that yore has never loaded. */
export async function targetHabits(
  context: Context,
  target: string,
  key?: readonly string[],
): Promise<Suggestion | undefined> {
  const found = (await lastDefinition(context, target))
    ? undefined
    : await suggestAdoption(context, target, { key, meant: true });
  if (!found) return undefined;
  // With one version for each key, any unique column would pass for the key, and the source tells it better.
  const { key_columns, ...roles } = found.options;
  return found.sure ? found : { ...found, options: roles };
}
