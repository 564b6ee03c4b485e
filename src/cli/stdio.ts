import { fstatSync } from "node:fs";
import type { Output } from "../format/output.ts";
import { plain, type Style, terminalStyle, wantsColour } from "../format/style.ts";
import { Refusal } from "../refusal.ts";
import { Progress } from "./progress.ts";

/** Standard output and standard error. */
export class Stdio implements Output {
  readonly progress: Progress = new Progress();
  readonly terminal: boolean = process.stdout.isTTY === true;
  /** Notes are styled as results are, so colour needs both streams to take it. */
  readonly style: Style = wantsColour(process.stdout) ? terminalStyle(wantsColour(process.stderr)) : plain;
  closed: boolean = false;

  constructor() {
    // A failed write is dealt with by its own callback.
    for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  }

  get width(): number {
    return this.terminal ? process.stdout.columns || 80 : Number.POSITIVE_INFINITY;
  }

  writeBytes(bytes: Buffer): Promise<void> {
    return this.write(bytes);
  }

  async write(text: string | Buffer): Promise<void> {
    if (this.closed) return;
    // Whatever reads a pipe may be drawing on this terminal too, as `less` does.
    if (!fstatSync(1).isFile()) this.progress.stop();
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((done) =>
      process.stdout.write(text, done),
    );
    if (!error) return;
    this.closed = true;
    if (error.code === "EPIPE" || error.code === "ECONNRESET") return;
    const cause = `The results could not be written (${error.message}).`;
    throw new Refusal({ code: "output_failed", cause, fix: "A run that was applied stays applied." }, "failed");
  }

  note(text: string): void {
    this.progress.erase();
    process.stderr.write(text);
  }
}
