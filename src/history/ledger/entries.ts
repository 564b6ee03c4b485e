import { allOf, isoTime, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Counts } from "../patch/change.ts";
import { isUndone, type Ledger, ofTarget } from "./find-ledger.ts";

/** One entry of the ledger, as people read it. Times are ISO 8601 in UTC. */
export interface Run {
  readonly run: number;
  readonly kind: "load" | "undo";
  readonly status: "applied" | "skipped" | "undone";
  readonly runId: string | null;
  readonly at: string;
  readonly until: string | null;
  /** The time of each load; a replay has several. */
  readonly times: readonly string[];
  /** The zone that the history was loaded in. */
  readonly timeZone: string;
  readonly backfill: boolean;
  readonly recordedAt: string;
  readonly recordedBy: string;
  readonly counts: Counts;
  readonly rows: { readonly added: number; readonly altered: number; readonly removed: number };
  readonly leftOut: number;
  readonly where: string | null;
  readonly source: string;
  /** As YAML. It is shown, never run. */
  readonly definition: string;
  /** The runs that an undo reversed. */
  readonly undoes: readonly number[];
}

/** The zone in which to show a target's runs, newest first: that of its plans and timelines. */
export function zoneOf(runs: readonly Run[]): string {
  return runs[0]?.timeZone ?? "UTC";
}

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
