import type { EditorKey } from "../repl/editor-state.ts";
import { bracketedPaste, readKeys } from "../repl/keyboard.ts";

/** The keyboard in raw mode. Keys wait in a queue, so that none typed ahead is lost. */
export class Terminal {
  /** While it is set, Ctrl-C calls it at once instead of waiting its turn. */
  onInterrupt: (() => void) | undefined;
  private readonly queue: EditorKey[] = [];
  private wake: (() => void) | undefined;
  private stopReading: (() => void) | undefined;
  private ended: boolean = false;

  /** `screen` is the stream that the terminal shows. */
  constructor(private readonly screen: NodeJS.WriteStream) {}

  get hasKeys(): boolean {
    return this.queue.length > 0;
  }

  start(): void {
    process.stdin.setRawMode(true);
    this.screen.write(bracketedPaste.on);
    this.stopReading = readKeys(process.stdin, (key) => this.take(key));
    process.stdin.on("end", this.end).on("error", this.end).resume();
    process.on("exit", this.stop);
  }

  readonly stop = (): void => {
    if (!this.stopReading) return;
    this.stopReading();
    this.stopReading = undefined;
    this.screen.write(bracketedPaste.off);
    process.stdin.setRawMode(false);
    process.stdin.off("end", this.end).off("error", this.end).pause();
    process.off("exit", this.stop);
  };

  /** Gives the terminal back for as long as something else needs it. */
  lend<T>(work: () => T): T {
    this.stop();
    try {
      return work();
    } finally {
      this.start();
    }
  }

  /** Stops this job as Ctrl-Z does outside raw mode, and returns when the shell resumes it. */
  suspend(): void {
    if (process.platform !== "win32") this.lend(() => process.kill(0, "SIGTSTP"));
  }

  /** Undefined once the signal aborts or the terminal is gone. */
  async next(signal: AbortSignal): Promise<EditorKey | undefined> {
    while (!this.hasKeys && !this.ended && !signal.aborted) {
      const wake = (): void => this.wake?.();
      signal.addEventListener("abort", wake);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      signal.removeEventListener("abort", wake);
    }
    return signal.aborted ? undefined : this.queue.shift();
  }

  private take(key: EditorKey): void {
    if (key.name === "ctrl+c" && this.onInterrupt) {
      // What was typed ahead was meant to follow the work that is now cancelled.
      this.queue.length = 0;
      this.onInterrupt();
    } else this.queue.push(key);
    this.wake?.();
  }

  private readonly end = (): void => {
    this.ended = true;
    this.wake?.();
  };
}
