import type { HistoryOptions } from "../definition/definition.ts";
import { findTarget, ledgerGrants, listRuns, type Run } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { unknownTable } from "../warehouse/catalog/describe-table.ts";
import { printedIdent } from "../warehouse/catalog/printed-name.ts";
import { displayName } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";

/** A target's entries in the ledger, newest first. A definition that was never applied has none. */
export function runs(context: Context, options: HistoryOptions, { limit }: { limit?: number } = {}): Promise<Run[]> {
  return context.warehouse.use("browse", context.signal, async (db) => {
    const { name, table, ledger } = await findTarget(db, options);
    if (ledger.runsExist && !ledger.readable) {
      const { user } = context.warehouse.info;
      throw new Refusal({
        code: "permission_denied",
        cause: `${printedIdent(user)} may not read the ledger, ${displayName(ledger.runs)}.`,
        fix: `Ask its owner for: ${ledgerGrants(ledger, user)}`,
      });
    }
    const isDefined = options.locate !== undefined;
    if (!table && ledger.lastRun === 0 && !isDefined) throw await unknownTable(db, name);
    return listRuns(db, ledger, { limit });
  });
}
