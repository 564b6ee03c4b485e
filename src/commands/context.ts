import type { Recorder } from "../../sessions/model.ts";
import type { PlanSummary } from "../history/index.ts";
import type { Access } from "../warehouse/warehouse.ts";

/** What every command is given, by the CLI, the REPL or a screen. */
export interface Context extends Access {
  /** Asks whether to write what the summary says. `replanned` means that an earlier answer no longer holds. */
  confirm(summary: PlanSummary, replanned: boolean): Promise<boolean>;
  readonly recorder: Recorder;
}
