import type { Style } from "./style.ts";

/** How text is to be laid out. */
export interface Page {
  /** In terminal cells; Infinity in a file or pipe, where nothing is cut. */
  readonly width: number;
  readonly style: Style;
}

/** Where a command prints: standard output and error, or the workbench's pane. Each text ends in a line break. */
export interface Output extends Page {
  /** A person is reading, rather than a program. */
  readonly terminal: boolean;
  /** Whoever read the results has gone, as `head` does. What is written is dropped. */
  readonly closed?: boolean;
  /** Results. Awaiting it keeps a large result from piling up in memory. */
  write(text: string): void | Promise<void>;
  /** The same for UTF-8, where that spares decoding it. */
  writeBytes?(bytes: Buffer): Promise<void>;
  /** Notices and errors. */
  note(text: string): void;
}

export function lines(texts: readonly string[]): string {
  return [...texts, ""].join("\n");
}
