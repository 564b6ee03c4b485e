import type { Definition } from "../definition/definition.ts";
import { type LoadOptions, openPlan, type Plan, stageLoad } from "../history/index.ts";
import type { Context } from "./context.ts";
import { recorded } from "./record-outcome.ts";

/** Blockers come back in the plan's summary; only what cannot be planned at all is thrown. The caller disposes of it. */
export function planLoad(context: Context, definition: Definition, options: LoadOptions = {}): Promise<Plan> {
  return recorded(context, { action: "plan", target: definition.target, definition: definition.yaml }, () =>
    openPlan(context, (stage, staging) => stageLoad(stage, definition, options, staging)),
  );
}
