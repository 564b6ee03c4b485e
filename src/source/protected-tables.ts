import type { Connection } from "../warehouse/warehouse.ts";

/** The catalog cannot tell what a function reads, but this transaction's locks can. A partition's policies are its parent's. */
const PROTECTED_SQL = `
  WITH RECURSIVE beneath(relation) AS (
    SELECT to_regclass($1)::oid
    UNION SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384
    UNION SELECT other FROM beneath b, LATERAL (
      SELECT d.refobjid FROM pg_rewrite r
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
      WHERE r.ev_class = b.relation AND r.ev_type = '1'
      UNION ALL SELECT inhparent FROM pg_inherits WHERE inhrelid = b.relation AND inhrelid <> $2) others(other)
  )
  SELECT FROM beneath JOIN pg_class c ON c.oid = relation
  WHERE c.oid <> $2 AND c.relname !~ '^yore_(undo|seen)_' AND (c.relrowsecurity OR EXISTS (
    SELECT FROM pg_attribute, aclexplode(attacl) WHERE attrelid = c.oid AND NOT attisdropped AND privilege_type = 'SELECT'))
  LIMIT 1`;

/** Whether that relation, or any that this transaction has read, shows some roles only some of its rows or columns. `except` is an oid. */
export async function readsProtected(db: Connection, relation: string | null, except: string = "0"): Promise<boolean> {
  return (await db.query(PROTECTED_SQL, [relation, except])).rowCount > 0;
}
