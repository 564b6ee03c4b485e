import type { Column } from "../../warehouse/catalog/table.ts";
import { qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { stands } from "../ledger/find-ledger.ts";
import type { History } from "../table/target.ts";

/**
 * Whether a difference in a column counts as a change: it does if any load compared it. Without a ledger to tell,
 * all columns count but those that number or stamp the rows.
 */
export async function comparedColumns(db: Connection, history: History): Promise<(column: Column) => boolean> {
  const { ledger, table } = history;
  if (!ledger.lastLoad) return (column) => !isBookkeeping(history, column);
  const { rows } = await db.query(
    `SELECT DISTINCT jsonb_array_elements_text(names) FROM (
       SELECT DISTINCT (r.shape -> 'dataColumns') || (r.shape -> 'inplaceColumns') AS names
       FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")}) shapes`,
  );
  const compared = new Set(rows.flat());
  const stored = new Set(table.columns.map((column) => column.name));
  // A plan's timeline has the columns that the plan would add.
  return (column) => compared.has(column.name) || !stored.has(column.name);
}

function isBookkeeping(history: History, column: Column): boolean {
  return (
    column.identity ||
    column.name.startsWith("_dlt_") ||
    /^(nextval|now|clock_timestamp)\(|^CURRENT_TIMESTAMP|^LOCALTIMESTAMP/.test(column.defaultSql ?? "") ||
    history.table.uniqueKeys.some((key) => !key.partial && key.columns.join() === column.name)
  );
}
