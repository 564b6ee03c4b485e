import type { Planned } from "../planner.ts";

/** What is left to work out once the source is read and its keys are known. */
export type Rewritten = Pick<Planned, "changes" | "keys" | "values" | "present" | "steps">;
