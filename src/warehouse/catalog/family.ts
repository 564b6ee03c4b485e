/** A WITH query, `family`, of the `oid`s of a table and all that inherit from it. */
export function familySql(oid: string): string {
  return `WITH RECURSIVE family(oid) AS (${oid} UNION SELECT inhrelid FROM pg_inherits, family WHERE inhparent = oid)`;
}
