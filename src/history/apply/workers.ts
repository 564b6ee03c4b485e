import { SqlError } from "../../warehouse/sql-error.ts";

export const NO_WORKERS_SQL =
  "SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL max_parallel_maintenance_workers = 0";

/** Parallel workers share memory through /dev/shm, of which a container has 64 MB. The name holds in any language. */
export function lacksSharedMemory(error: unknown): boolean {
  return error instanceof SqlError && error.sqlState.startsWith("53") && /\/PostgreSQL\.\d+/.test(error.serverMessage);
}
