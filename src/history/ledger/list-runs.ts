import { allOf, isoTime, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { isUndone, type Ledger, ofTarget } from "./find-ledger.ts";
import type { Run } from "./run.ts";

/** Newest first; none where the ledger cannot be read. `where` is yore's own SQL over the alias `r`. */
export async function listRuns(
  db: Connection,
  ledger: Ledger,
  { limit, where }: { limit?: number; where?: string } = {},
): Promise<Run[]> {
  if (!ledger.readable) return [];
  return db.records<Run>(
    `SELECT r.run, r.kind, CASE WHEN ${isUndone(ledger, "r")} THEN 'undone' ELSE r.status END AS status,
       r.run_id AS "runId", ${isoTime("r.at")} AS at, ${isoTime("r.until")} AS until,
       jsonb_path_query_array(r.loads, '$[*].at') AS times, r.shape ->> 'timeZone' AS "timeZone", r.backfill,
       ${isoTime("r.recorded_at")} AS "recordedAt", r.recorded_by AS "recordedBy",
       json_build_object('inserted', inserted, 'updated', updated, 'deleted', deleted, 'inplace', inplace,
         'unchanged', unchanged) AS counts,
       json_build_object('added', rows_added, 'altered', rows_altered, 'removed', rows_removed) AS rows,
       r.left_out AS "leftOut", r.scope AS where, r.source, r.definition, r.undoes
     FROM ${qualified(ledger.runs)} r WHERE ${allOf([ofTarget(ledger, "r"), where])}
     ORDER BY r.run DESC LIMIT ${limit ?? "ALL"}`,
  );
}
