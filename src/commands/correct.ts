import type { HistoryOptions } from "../definition/definition.ts";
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
  readonly writes: boolean;
}

/** What a correction would make of one key, while it is still being typed. It is planned, but not noted in the session. */
export async function rehearseCorrection(
  context: Context,
  history: HistoryOptions,
  key: readonly Cell[],
  correction: Correction,
): Promise<Rehearsal> {
  const plan = await openPlan(context, correctionOf(history, correction).stager);
  try {
    const { after } = await plan.timelines(context, key);
    return { after, blockers: plan.summary.blockers, writes: plan.summary.writes };
  } finally {
    await plan.dispose({ ...context, signal: new AbortController().signal });
  }
}
