import type { HistoryOptions } from "../definition/definition.ts";
import { type Retracted, type Retraction, readHistory, readRetracted, stageRetraction } from "../history/index.ts";
import type { Context } from "./context.ts";
import type { Mend } from "./mend.ts";

export function retractionOf(history: HistoryOptions, retraction: Retraction): Mend {
  return { target: history.target, stager: (stage, staging) => stageRetraction(stage, history, retraction, staging) };
}

/** What the ledger alone tells of retracting a run. It refuses one that cannot be retracted. */
export function examineRetraction(context: Context, options: HistoryOptions, run: number): Promise<Retracted> {
  return readHistory(context, "read", options, (db, history) => readRetracted(db, history, run));
}
