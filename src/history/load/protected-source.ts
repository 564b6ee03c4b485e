/** A source that shows some roles only some of its rows or columns must not be opened to them by its history. */
import type { Problem } from "../../refusal.ts";
import { readsProtected } from "../../source/protected-tables.ts";
import { familySql } from "../../warehouse/catalog/family.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import { qualified, type TableName } from "../../warehouse/sql.ts";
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

/** Trips at the first load of such a source into a table that others can read. Later grants are taken as meant. */
export async function openTargetGuards(db: Connection, { target: { table, ledger } }: Load): Promise<Problem[]> {
  if (!table) return [];
  const asked = `SELECT FROM ${qualified(ledger.runs)} r
    WHERE ${stands(ledger, "r")} AND r.shape -> 'details' ?| '{startsPrivate,protectedSource}'`;
  // A partition has grants and policies of its own, and a grant on some columns still shows every row.
  const open = await db.records<TableName & { role: string }>(
    `${familySql("SELECT $1::oid")}
     SELECT DISTINCT nspname AS schema, relname AS name, coalesce(quote_ident(rolname), 'PUBLIC') AS role
     FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace,
       LATERAL (SELECT relacl UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped) a(acl),
       aclexplode(acl) LEFT JOIN pg_roles g ON g.oid = grantee
     WHERE NOT relrowsecurity AND privilege_type = 'SELECT' AND grantee <> relowner
       AND (rolsuper OR rolname = current_user) IS NOT TRUE ${ledger.readable ? `AND NOT EXISTS (${asked})` : ""} ORDER BY 1, 2, 3`,
    [table.oid],
  );
  if (open.length === 0) return [];
  const [tables, roles] = [open.map(printedName), open.map(({ role }) => role).sort()].map((all) =>
    [...new Set(all)].join(", "),
  );
  return [
    {
      code: "protected_source",
      cause: `Some roles may see only part of the source, while ${roles} can read every row of ${tables}.`,
      fix: `If they may see it all, apply with --force; that is needed once. Otherwise run REVOKE SELECT ON ${tables} FROM ROLE first, or enable row-level security there.`,
    },
  ];
}
