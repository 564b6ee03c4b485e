import { Refusal } from "../../refusal.ts";
import { networkServer } from "../../warehouse/connect/network-server.ts";
import { resolveSettings } from "../../warehouse/connect/settings.ts";
import { openWarehouse } from "../../warehouse/lanes/lane-warehouse.ts";
import type { Warehouse } from "../../warehouse/warehouse.ts";
import { checkSourceDb } from "./check-source-db.ts";

export async function openSourceDb(
  text: string,
  place: string,
  signal: AbortSignal,
  progress: (step: string) => void,
): Promise<Warehouse> {
  checkSourceDb(text, place);
  try {
    // The ledger cannot remember this zone, so it must not change with the shell that a load is started from.
    const settings = resolveSettings(text, { ...process.env, PGTZ: undefined });
    progress(`Connecting to ${settings.user}@${settings.database}`);
    return await openWarehouse(networkServer(settings), signal);
  } catch (error) {
    throw inSourceDb(error);
  }
}

/** Says which of the two databases failed. A lost connection gets a code of its own, since the target's is sound. */
export function inSourceDb(error: unknown): unknown {
  if (!(error instanceof Refusal) || error.has("cancelled")) return error;
  if (error.has("connection_lost") || error.has("commit_unknown")) {
    return interrupted("The connection to source_db was lost during the read.");
  }
  const problems = error.problems.map((problem) => ({ ...problem, cause: `In source_db: ${problem.cause}` }));
  return new Refusal(problems, error.status);
}

export function interrupted(cause: string): Refusal {
  const fix = "Nothing was written. Run it again.";
  return new Refusal({ code: "source_interrupted", cause, fix, retryable: true }, "failed");
}
