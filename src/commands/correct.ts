import type { Definition, HistoryOptions } from "../definition/definition.ts";
import { type Blocker, type Correction, openPlan, stageCorrection, type Timeline } from "../history/index.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import type { Mend } from "./mend.ts";

export function correctionOf(history: HistoryOptions, correction: Correction): Mend {
  return { target: history.target, stager: (stage, staging) => stageCorrection(stage, history, correction, staging) };
}

export interface Rehearsal {
  readonly after: Timeline;
  readonly blockers: readonly Blocker[];
  /** When the correction starts. */
  readonly from: string;
}

/** What a correction would make of one key, while it is still being typed. It is planned, but not noted in the session. */
export async function rehearseCorrection(
  context: Context,
  history: HistoryOptions,
  key: readonly Cell[],
  correction: Correction,
): Promise<Rehearsal> {
  // The source has no part in the picture, and may take long to read.
  const { source: _, ...sourceless } = history as Definition;
  const plan = await openPlan(context, correctionOf(sourceless, correction).stager);
  try {
    const { after } = await plan.timelines(context, key);
    return { after, blockers: plan.summary.blockers, from: plan.summary.at };
  } finally {
    await plan.dispose({ ...context, signal: new AbortController().signal });
  }
}
