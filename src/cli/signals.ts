import { jsonLine } from "../format/json-lines.ts";
import type { Output } from "../format/output.ts";
import { problemText, refusalJson } from "../format/problem.ts";
import { type Problem, Refusal } from "../refusal.ts";

/** A scheduler that has sent SIGTERM soon sends SIGKILL, which would leave nothing said. */
const patienceMs = 1700;

const unanswered: Problem = {
  code: "cancelled",
  cause: "Stopped without waiting for the server.",
  fix: "A run is written wholly or not at all: see yore runs.",
  retryable: true,
};

/**
 * Aborts on Ctrl-C, SIGTERM or a hang-up. That cancels on the server, and the command then says how things stand.
 * A further signal ends the process without waiting for that, as does a SIGTERM that has had no effect for a while.
 */
export function abortOnSignals(output: Output, json: boolean): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  function giveUp(): void {
    // With an exit code set, the outcome has been printed, and only closing is left.
    if (process.exitCode !== undefined) process.exit();
    output.note(problemText(unanswered, output));
    if (json) void output.write(jsonLine(refusalJson(new Refusal(unanswered, "failed"))));
    process.exit(1);
  }
  function onSignal(name: NodeJS.Signals): void {
    if (!controller.signal.aborted) {
      firstAt = performance.now();
      controller.abort();
      if (name !== "SIGINT") setTimeout(giveUp, patienceMs).unref();
      // npm and its like pass on a signal that the terminal has sent here too.
    } else if (performance.now() - firstAt > 500) giveUp();
  }
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, onSignal);
  return controller.signal;
}
