import type { ErrorCode } from "./error-codes.ts";

/** One reason that a command stopped, or that a plan cannot be applied. */
export interface Problem {
  readonly code: ErrorCode;
  readonly cause: string;
  readonly fix: string;
  /** The same command may succeed later, unchanged. */
  readonly retryable?: boolean;
}

/** The one way a command stops: `refused` by a check of yore's, or `failed` in the warehouse or the system. */
export class Refusal extends Error {
  readonly problems: readonly Problem[];
  readonly status: "refused" | "failed";

  constructor(problems: Problem | readonly Problem[], status: "refused" | "failed" = "refused") {
    const all = [problems].flat();
    super(all.map(describeProblem).join("\n"));
    this.name = "Refusal";
    this.problems = all;
    this.status = status;
  }

  has(code: ErrorCode): boolean {
    return this.problems.some((problem) => problem.code === code);
  }
}

/** A problem at a place such as `export.csv:12`. */
export function refuseAt(place: string, problem: Problem): Refusal {
  return new Refusal({ ...problem, cause: `${place}: ${problem.cause}` });
}

export function describeProblem(problem: Problem): string {
  return `${problem.cause} ${problem.fix}`.trim();
}

/** Anything thrown, as a refusal that can be shown without a stack trace. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = error instanceof Error ? error.message : String(error);
  return new Refusal({ code: "internal_error", cause, fix: "This is a fault in yore: please report it." }, "failed");
}
