import { Refusal } from "../../refusal.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { lacksSharedMemory, NO_WORKERS_SQL } from "../apply/workers.ts";

const ATTEMPTS = 3;
const FIRST_USER_OID = 16384;

/** The tables that this transaction has read, where its snapshot of the catalog and the present one differ. */
const REPLACED_SQL = `
  SELECT l.relation::regclass FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
  WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.relation >= ${FIRST_USER_OID}
    AND c.relpersistence IS DISTINCT FROM 't' AND pg_relation_filenode(l.relation) IS NOT NULL
    AND (pg_relation_filenode(l.relation) IS DISTINCT FROM c.relfilenode
      OR (pg_identify_object_as_address('pg_class'::regclass, l.relation, 0)).object_names[2] <> c.relname)
  ORDER BY l.relation LIMIT 1`;

/**
 * Runs work in a transaction that sees one state of the database. A table that is truncated and refilled, rewritten
 * or swapped after the snapshot was taken looks empty to it, so then the work starts again.
 */
export async function inOneSnapshot<T>(
  db: Connection,
  work: (isFirst: boolean) => Promise<T>,
  attempts: number = ATTEMPTS,
  begin: string = "BEGIN ISOLATION LEVEL REPEATABLE READ",
): Promise<T> {
  const checked = async (): Promise<T> => {
    try {
      const result = await work(attempts === ATTEMPTS);
      await refuseReplaced(db);
      return result;
    } catch (error) {
      // A refusal, such as that of an empty source, may rest on the same illusion.
      if (error instanceof Refusal && error.status === "refused") await refuseReplaced(db);
      throw error;
    }
  };
  try {
    return await db.transaction(checked, begin);
  } catch (error) {
    if (attempts > 1 && error instanceof Refusal && error.has("table_replaced"))
      return inOneSnapshot(db, work, attempts - 1, begin);
    if (lacksSharedMemory(error) && !begin.includes(NO_WORKERS_SQL))
      return inOneSnapshot(db, work, attempts, `${begin}; ${NO_WORKERS_SQL}`);
    throw error;
  }
}

async function refuseReplaced(db: Connection): Promise<void> {
  // A refusal may have left the transaction failed.
  const found = await db.query(REPLACED_SQL).catch((error: unknown) => {
    if (error instanceof SqlError && error.sqlState === "25P02") return undefined;
    throw error;
  });
  const name = found?.rows[0]?.[0];
  if (!name) return;
  throw new Refusal(
    {
      code: "table_replaced",
      cause: `${name} was truncated or replaced each time that it was about to be read.`,
      fix: "Plan again when the job that fills it is done.",
      retryable: true,
    },
    "failed",
  );
}
