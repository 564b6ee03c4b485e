import type { Connection, TypedField } from "../../warehouse/warehouse.ts";

export interface PlainColumn {
  readonly name: string;
  /** As SQL that means the same in every database. */
  readonly type: string;
  readonly collatable: boolean;
}

// Domains and arrays are peeled off. What is left stays if PostgreSQL itself defines it, and else becomes text, as
// do regclass and its like, which name objects of that database.
const PLAIN_TYPES = `
  WITH RECURSIVE peeled AS (
    SELECT n, f ->> 'name' AS name, (f ->> 'typeOid')::oid AS type, (f ->> 'modifier')::int AS modifier,
      0 AS arrays, 0 AS depth
    FROM json_array_elements($1) WITH ORDINALITY fields(f, n)
    UNION ALL
    SELECT n, name, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END, greatest(modifier, t.typtypmod),
      arrays + (t.typtype <> 'd')::int, depth + 1
    FROM peeled JOIN pg_type t ON t.oid = type
    WHERE t.typtype = 'd' OR t.oid = (SELECT typarray FROM pg_type WHERE oid = t.typelem)
  )
  SELECT DISTINCT ON (n) name, NOT kept OR t.typcollation <> 0 AS collatable,
    CASE WHEN kept THEN format_type(type, modifier) ELSE 'text' END || repeat('[]', (arrays = 1)::int) AS type
  FROM peeled JOIN pg_type t ON t.oid = type, LATERAL (
    SELECT t.typnamespace = 'pg_catalog'::regnamespace AND t.oid < 16384 AND t.typtype IN ('b', 'r', 'm')
      AND t.typname !~ '^(reg|aclitem|pg_(?!lsn))' AND arrays < 2) own(kept)
  ORDER BY n, depth DESC`;

/** The types in which another database's columns can be held here, with nothing installed. */
export function plainColumns(remote: Connection, fields: readonly TypedField[]): Promise<PlainColumn[]> {
  return remote.records(PLAIN_TYPES, [JSON.stringify(fields)]);
}
