import { Refusal } from "../refusal.ts";

export function cancelled(): Refusal {
  return new Refusal({ code: "cancelled", cause: "Cancelled.", fix: "", retryable: true });
}

export function connectionLost(reason: string): Refusal {
  const cause = `The connection to the warehouse was lost (${reason}).`;
  const fix = "The server rolls back what was not committed. Run it again.";
  return new Refusal({ code: "connection_lost", cause, fix, retryable: true }, "failed");
}

export function commitUnknown(): Refusal {
  const cause = "The connection was lost during COMMIT, so the work is either wholly written or not at all.";
  return new Refusal({ code: "commit_unknown", cause, fix: "See `yore runs` before running it again." }, "failed");
}
