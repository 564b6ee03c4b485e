import type { Outcome } from "../../sessions/model.ts";
import type { Plan, Receipt } from "../history/index.ts";
import { asRefusal } from "../refusal.ts";
import type { Context } from "./context.ts";

export type Attempt = Pick<Outcome, "action" | "target" | "definition">;

/** Runs a plan, apply or undo, and notes in the session's history how it ended. */
export async function recorded<T extends Plan | Receipt>(
  context: Context,
  attempt: Attempt,
  work: () => Promise<T>,
): Promise<T> {
  const started = performance.now();
  const record = (ending: Omit<Outcome, keyof Attempt | "milliseconds">): void =>
    context.recorder.recordOutcome({ ...attempt, ...ending, milliseconds: Math.round(performance.now() - started) });
  try {
    const result = await work();
    const { skipped, blockers, counts } = result.summary;
    const run = "milliseconds" in result ? result.run : undefined;
    const done = run === undefined ? "planned" : "applied";
    record({ outcome: blockers[0]?.code ?? (skipped ? "skipped" : done), run, counts });
    return result;
  } catch (error) {
    record({ outcome: asRefusal(error).problems[0]?.code ?? "failed" });
    throw error;
  }
}
