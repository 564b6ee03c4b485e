import { Refusal, refuseAt } from "../../refusal.ts";
import { networkServer } from "../../warehouse/connect/network-server.ts";
import { parseConnection } from "../../warehouse/connect/parse-connection.ts";
import { resolveSettings } from "../../warehouse/connect/settings.ts";
import { openWarehouse } from "../../warehouse/lanes/lane-warehouse.ts";
import type { Warehouse } from "../../warehouse/warehouse.ts";

/** A definition is copied into the ledger and the session store, so this must pass before it is kept anywhere. */
export function checkSourceDb(text: string, place: string): void {
  const { password, sslpassword, ...named } = parseConnection(text, `source_db (${place})`);
  if (password || sslpassword) {
    throw refuseAt(place, {
      code: "password_in_definition",
      cause: "source_db holds a password, and everyone who reads the ledger would see it.",
      fix: "Remove it, and put it in ~/.pgpass or a service file.",
    });
  }
  if (text === "demo" || Object.keys(named).length === 0) {
    throw refuseAt(place, {
      code: "bad_connection",
      cause: "source_db must name a database on a server.",
      fix: "Write postgres://USER@HOST/DATABASE, service=NAME or dbname=NAME.",
    });
  }
}

export async function openSourceDb(
  text: string,
  place: string,
  signal: AbortSignal,
  progress: (step: string) => void,
): Promise<Warehouse> {
  checkSourceDb(text, place);
  try {
    const settings = resolveSettings(text, process.env);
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
