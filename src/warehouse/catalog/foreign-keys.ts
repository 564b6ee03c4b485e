import type { TableName } from "../sql.ts";
import type { Connection } from "../warehouse.ts";

export interface ForeignKey extends TableName {
  readonly constraint: string;
  readonly pairs: readonly (readonly [string, string])[];
  readonly readable: boolean;
}

export function foreignKeysTo(db: Connection, oid: string): Promise<ForeignKey[]> {
  return db.records<ForeignKey>(
    `SELECT n.nspname AS schema, c.relname AS name, k.conname AS constraint,
       has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid) AS readable,
       (SELECT json_agg(json_build_array(a.attname, b.attname)) FROM unnest(k.conkey, k.confkey) p(own, other)
        JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = p.own
        JOIN pg_attribute b ON b.attrelid = k.confrelid AND b.attnum = p.other) AS pairs
     FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
     WHERE k.contype = 'f' AND k.conparentid = 0 AND to_jsonb(k) ->> 'conenforced' IS DISTINCT FROM 'false'
       AND (k.confrelid = $1::oid OR k.confrelid IN (SELECT relid FROM pg_partition_tree($1::oid)))`,
    [oid],
  );
}
