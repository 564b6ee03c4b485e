import { constants } from "node:os";
import type { SuspendTerminal } from "ink";
import { asRefusal } from "../../src/refusal.ts";
import { printableLines } from "../../src/text/cell.ts";
import type { Host } from "../shell/shell.ts";
import { copyToClipboard } from "./clipboard.ts";
import type { Terminal } from "./terminal.ts";

export interface ProcessHost extends Host {
  /** Resolves with the exit code on a quit, a signal or a crash. */
  readonly ended: Promise<number>;
  /** Ink's way to stop drawing, and to draw everything afresh afterwards. */
  setSuspension(suspendTerminal: SuspendTerminal): void;
  /** Gives the terminal back and prints what is to stay in the scrollback. */
  restore(): void;
}

export function createProcessHost(terminal: Terminal): ProcessHost {
  const kept: string[] = [];
  const failures: string[] = [];
  let end: (code: number) => void = () => {};
  const ended = new Promise<number>((resolve) => {
    end = resolve;
  });
  let suspendInk: SuspendTerminal | undefined;

  function restore(): void {
    terminal.release();
    for (const text of kept.splice(0)) process.stdout.write(`${text}\n`);
    for (const text of failures.splice(0)) process.stderr.write(`${text}\n`);
  }

  async function lend<T>(work: () => T): Promise<T> {
    const suspension = await suspendInk?.();
    restore();
    try {
      return work();
    } finally {
      terminal.take();
      await suspension?.resume();
    }
  }

  /** The stop takes effect within the call to kill, which returns once the shell has continued this process. */
  function suspend(): void {
    if (process.platform === "win32") return;
    void lend(() => {
      process.off("SIGTSTP", suspend);
      // The whole group, as a terminal would: under `npm start` the shell is waiting for npm.
      process.kill(0, "SIGTSTP");
      process.on("SIGTSTP", suspend);
    });
  }

  function crash(error: unknown): void {
    failures.push(printableLines(asRefusal(error).message));
    end(1);
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => end(128 + constants.signals[signal]));
  }
  if (process.platform !== "win32") process.on("SIGTSTP", suspend);
  process.on("uncaughtException", crash).on("unhandledRejection", crash).on("exit", restore);
  // The terminal is gone, so there is nobody left to tell.
  for (const stream of [process.stdin, process.stdout]) stream.on("error", () => end(1));
  process.stdin.on("end", () => end(0));

  return {
    ended,
    restore,
    lend,
    suspend,
    quit: () => end(0),
    toClipboard: copyToClipboard,
    keep: (text) => void kept.push(text),
    setSuspension(suspendTerminal) {
      suspendInk = suspendTerminal;
    },
  };
}
