import { printable } from "../text/cell.ts";
import { formatDuration } from "../text/time.ts";

const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const tickMs = 100;
/** Work that is over sooner shows nothing. */
const quietMs = 300;
const eraseLine = "\r\u001b[K";

/** One line with the step and the time so far. It is drawn only on a terminal, and erased before anything is printed. */
export class Progress {
  private timer: NodeJS.Timeout | undefined;
  private current: string = "";
  private drawn: boolean = false;

  step(name: string): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    this.current = name;
    const started = performance.now();
    this.timer ??= setInterval(() => this.draw(performance.now() - started), tickMs).unref();
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.erase();
  }

  erase(): void {
    if (this.drawn) process.stderr.write(eraseLine);
    this.drawn = false;
  }

  private draw(elapsed: number): void {
    if (elapsed < quietMs) return;
    const line = `${frames[Math.floor(elapsed / tickMs) % frames.length]} ${printable(this.current)}  ${formatDuration(elapsed)}`;
    // With wrapping off, a long line stays one line, which is all that can be erased.
    process.stderr.write(`${eraseLine}\u001b[?7l${line}\u001b[?7h`);
    this.drawn = true;
  }
}
