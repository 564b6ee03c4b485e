/** How a definition stands: what `yore status` lists and the board shows. */
import type { Definition, HistoryOptions } from "../definition/definition.ts";
import type { PlanSummary, Run } from "../history/index.ts";
import { asRefusal, type Problem } from "../refusal.ts";
import type { Context } from "./context.ts";
import type { SavedDefinition } from "./definitions.ts";
import { planLoad } from "./plan.ts";
import { runs } from "./runs.ts";

/** One history of a definition's file, or the whole file where that cannot be read. */
export interface Subject {
  readonly name: string;
  readonly history?: HistoryOptions;
  /** Missing where the history is only read. */
  readonly definition?: Definition;
  readonly problem?: Problem;
}

export interface Standing {
  /** A plan that has tripped a guard is pending: a person can apply it as it is. */
  readonly status: "pending" | "current" | "blocked";
  readonly summary?: PlanSummary;
  /** Why it is blocked. */
  readonly problems: readonly Problem[];
}

export function subjectsOf({ name, histories, definitions, problem }: SavedDefinition): Subject[] {
  if (problem) return [{ name, problem }];
  return histories.map((history, entry) => ({ name, history, definition: definitions[entry] }));
}

export function standingOfPlan(summary: PlanSummary): Standing {
  // A blocker's rows go with the plan.
  const problems = summary.blockers.map(({ rows: _, ...problem }) => problem);
  return { status: problems.length > 0 ? "blocked" : summary.writes ? "pending" : "current", summary, problems };
}

/** Whatever stopped a plan, unless it was a cancel, which is thrown on. */
export function standingOfError(context: Context, error: unknown): Standing {
  if (context.signal.aborted) throw error;
  return { status: "blocked", problems: asRefusal(error).problems };
}

/** Plans a load for now, and keeps only its summary. Such a look is not noted in the session's history. */
export async function standingOf(context: Context, { definition, problem }: Subject): Promise<Standing> {
  if (!definition) return problem ? { status: "blocked", problems: [problem] } : { status: "current", problems: [] };
  try {
    const plan = await planLoad({ ...context, recorder: { recordOutcome() {} } }, definition);
    await plan.dispose(context);
    return standingOfPlan(plan.summary);
  } catch (error) {
    return standingOfError(context, error);
  }
}

/** Newest first. Undefined where the ledger cannot be read: planning says why, and no other definition is held up. */
export async function recentRuns(context: Context, { history }: Subject, limit: number): Promise<Run[] | undefined> {
  return history && runs(context, history, { limit }).catch(() => undefined);
}
