/** Two ways in which a read can miss rows and raise no error. Both are asked after it, in its transaction. */
import type { Connection } from "../../warehouse/warehouse.ts";
import { metRowSecurity } from "../hidden-rows.ts";
import type { RemoteRows } from "./remote-rows.ts";

/** Every table that the read has touched, also through views and functions, beside its row in the snapshot. */
const TOUCHED = `pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation WHERE l.pid = pg_backend_pid() AND l.relation >= 16384`;

/** A table that was truncated, rewritten or swapped in after the snapshot was taken looks empty to it. */
export async function wasReplaced(remote: Connection): Promise<boolean> {
  const replaced = `c.relfilenode IS DISTINCT FROM coalesce(pg_relation_filenode(l.relation), 0)`;
  // An index holds no rows of its own, and may be built at any time.
  const isTable = `pg_index_has_property(l.relation, 'index_scan') IS NULL`;
  return (await remote.count(`SELECT count(*) FROM ${TOUCHED} AND ${isTable} AND ${replaced}`)) > 0;
}

/** `selects` gave `rowCount` rows. */
export async function hasRowSecurity(
  remote: Connection,
  { table, loop }: RemoteRows,
  selects: readonly string[],
  rowCount: number,
): Promise<boolean> {
  if (loop && (await metRowSecurity(remote, [`SELECT * FROM ${loop} l`], 0))) return true;
  return table?.kind.endsWith("table") ? table.rowSecurity : metRowSecurity(remote, selects, rowCount);
}
