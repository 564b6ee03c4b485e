/** A source that shows some roles only some of its rows or columns must not be opened to them by its history. */
import type { Problem } from "../../refusal.ts";
import { readsProtected } from "../../source/protected-tables.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import { qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { stands } from "../ledger/find-ledger.ts";
import type { Load } from "./load.ts";

export async function isProtected(db: Connection, { target, source }: Load): Promise<boolean> {
  if (source.skipped) return false;
  return source.rowSecurity || source.protectedAfar || readsProtected(db, source.relation, target.table?.oid);
}

/** Whether the load creates its target from such a source. */
export async function startsPrivate(db: Connection, load: Load): Promise<boolean> {
  return !load.target.table && isProtected(db, load);
}

export function privateNotice({ target }: Load): string {
  const name = printedName(target.name);
  return `Some roles may see only part of the source, so ${name} starts private: default privileges do not apply to it. Open it with GRANT SELECT ON ${name} TO ROLE.`;
}

/** Trips at the first load of such a source into a table that others can read whole. Later grants are taken as meant. */
export async function openTargetGuards(db: Connection, { target: { table, name, ledger } }: Load): Promise<Problem[]> {
  if (!table) return [];
  const asked = `SELECT FROM ${qualified(ledger.runs)} r
    WHERE ${stands(ledger, "r")} AND r.shape -> 'details' ?| '{startsPrivate,protectedSource}'`;
  const { rows } = await db.query(
    `SELECT DISTINCT coalesce(quote_ident(rolname), 'PUBLIC') FROM pg_class c, aclexplode(relacl) LEFT JOIN pg_roles g ON g.oid = grantee
     WHERE c.oid = $1 AND NOT relrowsecurity AND privilege_type = 'SELECT' AND grantee <> relowner
       AND (rolsuper OR rolname = current_user) IS NOT TRUE ${ledger.readable ? `AND NOT EXISTS (${asked})` : ""} ORDER BY 1`,
    [table.oid],
  );
  if (rows.length === 0) return [];
  const [history, roles] = [printedName(name), rows.flat().join(", ")];
  return [
    {
      code: "protected_source",
      cause: `Some roles may see only part of the source, while ${roles} can read all of ${history}.`,
      fix: `If they may see it all, apply with --force; that is needed once. Otherwise run REVOKE SELECT ON ${history} FROM ROLE first, or enable row-level security on it.`,
    },
  ];
}
