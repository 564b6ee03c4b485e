import { anyOf, literal } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { listRuns, type Run } from "../ledger/entries.ts";
import { stands } from "../ledger/find-ledger.ts";
import type { History } from "../table/target.ts";

/** What a row says of its own making. */
export interface Origin {
  readonly from: string;
  readonly runId: string | null;
}

/** For each row, the ledger's run that wrote it, if one did. */
export async function attributeRuns(
  db: Connection,
  history: History,
  origins: readonly Origin[],
): Promise<(Run | undefined)[]> {
  if (origins.length === 0) return [];
  const ids = `ARRAY[${origins.map(({ runId }) => literal(runId)).join(", ")}]::text[]`;
  const times = `ARRAY[${origins.map(({ from }) => literal(from)).join(", ")}]::text[]`;
  const concerned = anyOf([
    `coalesce(r.run_id, r.run::text) = ANY (${ids})`,
    `jsonb_path_query_array(r.loads, '$[*].at') ?| ${times}`,
    `r.until = ANY (${times}::timestamptz[])`,
  ]);
  const runs = await listRuns(db, history.ledger, { where: `${stands(history.ledger, "r")} AND ${concerned}` });
  const oldestFirst = runs.toReversed();
  return origins.map((origin) => writerOf(origin, oldestFirst, history));
}

/**
 * An id alone does not settle it: a scheduler may use one twice, and another tool's may equal a run's number.
 * A row of yore's starts at one of the ledger's times, though a merge may have given it another run's.
 */
function writerOf({ from, runId }: Origin, runs: readonly Run[], history: History): Run | undefined {
  const writers = runs.filter((run) => run.rows.added > 0);
  const beganThen = (candidates: readonly Run[]): Run | undefined =>
    candidates.find((run) => run.times.includes(from)) ?? candidates.find((run) => run.until === from);
  if (!history.roles.run_start) return beganThen(writers) ?? beganThen(runs.filter((run) => run.rows.altered > 0));
  const namesakes = writers.filter((run) => (run.runId ?? String(run.run)) === runId);
  const isOwn = history.layout.name === "standard" || beganThen(runs) !== undefined;
  return beganThen(namesakes) ?? (isOwn ? namesakes[0] : undefined);
}
