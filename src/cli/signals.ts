import type { Output } from "../format/output.ts";
import { printNotices } from "../subcommands/print.ts";

/**
 * Aborts on Ctrl-C, SIGTERM or a hang-up. That cancels on the server, and the command then says how things stand.
 * A further signal ends the process without waiting for that.
 */
export function abortOnSignals(output: Output): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  function onSignal(): void {
    if (!controller.signal.aborted) {
      firstAt = performance.now();
      controller.abort();
      // npm and its like pass on a signal that the terminal has sent here too.
    } else if (performance.now() - firstAt > 500) {
      printNotices(output, [
        "Stopped without waiting for the server. A run is written wholly or not at all: see yore runs.",
      ]);
      process.exit(1);
    }
  }
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, onSignal);
  return controller.signal;
}
