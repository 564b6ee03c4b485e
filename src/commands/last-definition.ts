import { findTarget, listRuns, stands } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";

export interface LastDefinition {
  readonly run: number;
  readonly recordedBy: string;
  /** What that load read, for people. */
  readonly source: string;
  /** Whoever could write the ledger wrote it, and it may hold SQL: show it before anything runs it. */
  readonly yaml: string;
}

/** The definition of a history table's last load that still stands, where this role can read its ledger. */
export function lastDefinition(context: Context, table: string): Promise<LastDefinition | undefined> {
  return context.warehouse.use("browse", context.signal, (db) => readLastDefinition(db, table));
}

export async function readLastDefinition(db: Connection, table: string): Promise<LastDefinition | undefined> {
  const ledger = (await unlessRefused(findTarget(db, { target: table })))?.ledger;
  if (!ledger?.readable || !ledger.lastLoad) return undefined;
  const [last] = await listRuns(db, ledger, { limit: 1, where: `${stands(ledger, "r")} AND r.kind = 'load'` });
  return last && { run: last.run, recordedBy: last.recordedBy, source: last.source, yaml: last.definition };
}

/** For a question that a refusal answers with no, such as whether a table is a history. */
export async function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal && error.status === "refused") return undefined;
    throw error;
  }
}
