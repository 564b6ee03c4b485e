/** Entries are only ever added, but for an erase and for a target's new name. */

import type { Problem } from "../../refusal.ts";
import { displayName, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Ledger } from "../table/target.ts";

/** A scheduler's role may add entries, but not change them. `why` says what needs the change. */
export async function ledgerEditBlockers(db: Connection, ledger: Ledger, why: string): Promise<Problem[]> {
  if (!ledger.readable) return [];
  const { may, role, owner } = await db.one<{ may: boolean; role: string; owner: string }>(
    `SELECT has_table_privilege(oid, 'UPDATE') AS may, quote_ident(current_user) AS role, relowner::regrole AS owner
     FROM pg_class WHERE oid = $1::regclass`,
    [qualified(ledger.runs)],
  );
  const cause = `${why}, and ${role} may not update ${displayName(ledger.runs)}.`;
  return may ? [] : [{ code: "missing_right", cause, fix: `Have its owner, ${owner}, run this command.` }];
}
