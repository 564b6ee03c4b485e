/** Two ways in which a read can miss rows and raise no error. Both are asked after it, in its transaction. */
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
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

/** With row_security off, the server refuses just what a policy would filter, whichever role a view reads as. */
export async function hasRowSecurity(
  remote: Connection,
  rows: RemoteRows,
  selects: readonly string[],
): Promise<boolean> {
  if (rows.table?.rowSecurity) return true;
  const probes = [
    ...(rows.table?.kind.endsWith("table") ? [] : selects),
    ...(rows.loop ? [`SELECT * FROM ${rows.loop} l`] : []),
  ];
  if ((await remote.count(`SELECT count(*) FROM ${TOUCHED} AND c.relrowsecurity`)) === 0) return false;
  try {
    await remote.savepoint(async () => {
      await remote.script("SET LOCAL row_security = off");
      for (const select of probes) await remote.query(`SELECT count(q.*) FROM (${select}) q`);
    });
    return false;
  } catch (error) {
    if (error instanceof SqlError && error.sqlState === "42501") return true;
    throw error;
  }
}
