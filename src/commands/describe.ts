import { findTarget, hasBusinessKey, knownKey, type LayoutName } from "../history/index.ts";

import { namesOf } from "../warehouse/catalog/column-name.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Table } from "../warehouse/catalog/table.ts";
import { qualified } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import { unlessRefused } from "./last-definition.ts";

export interface TableIndex {
  readonly name: string;
  /** Its CREATE INDEX statement. */
  readonly definition: string;
}

export interface TableDescription extends Table {
  /** Set on a history table. */
  readonly layout?: LayoutName;
  /** The key of a history table, where its ledger or an index tells it. */
  readonly historyKey?: readonly string[];
  readonly indexes: readonly TableIndex[];
}

export function describeTable(context: Context, typed: string): Promise<TableDescription> {
  return context.warehouse.use("browse", context.signal, async (db) => {
    const table = await requireTable(db, typed);
    const indexes = await db.records<TableIndex>(
      `SELECT c.relname AS name, pg_get_indexdef(c.oid) AS definition
       FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = $1 ORDER BY NOT i.indisprimary, 1`,
      [table.oid],
    );
    return { ...table, ...(await asHistory(db, table)), indexes };
  });
}

async function asHistory(db: Connection, table: Table): Promise<Pick<TableDescription, "layout" | "historyKey">> {
  const target = await unlessRefused(findTarget(db, { target: qualified(table) }));
  if (!target) return {};
  const { layout, ledger } = target;
  const isSource =
    layout.name === "standard" && !ledger.undoExists && hasBusinessKey(namesOf(table.columns), table.uniqueKeys);
  return isSource ? {} : { layout: layout.name, historyKey: knownKey(target, {}) };
}
