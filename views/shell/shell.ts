import type { SessionStore } from "../../sessions/model.ts";
import type { Context } from "../../src/commands/context.ts";
import type { Warehouse } from "../../src/warehouse/warehouse.ts";
import type { KeyQueue } from "../keys/key-queue.ts";
import type { Layers } from "./layers.ts";
import type { TaskHandle, Tasks } from "./tasks.ts";
import type { Watched } from "./watched.ts";

/** One line that stays until the next key. */
export interface Notice {
  readonly kind: "done" | "warning";
  readonly text: string;
}

/** What the screens ask of the terminal and the process. */
export interface Host {
  quit(): void;
  suspend(): void;
  /** Hands the terminal over for the length of `work`, to an editor for instance. */
  lend<T>(work: () => T): Promise<T>;
  toClipboard(text: string): void;
  /** Printed once the screens are gone, so that it stays in the scrollback. */
  keep(text: string): void;
}

/** What every screen shares. Each part has a life of its own; this only names them. */
export interface Shell extends Host {
  readonly layers: Layers;
  readonly tasks: Tasks;
  readonly keys: KeyQueue;
  readonly store: SessionStore;
  readonly warehouse: Watched<Warehouse | undefined>;
  readonly notice: Watched<Notice | undefined>;
  /** Goes up when the warehouse or the saved definitions may have changed. */
  readonly revision: Watched<number>;
  refresh(): void;
  /** Puts text on the clipboard, and says that `what` was copied. */
  copy(text: string, what: string): void;
  /** What a command is given. Only screens that come after Connect ask for one. */
  context(handle: TaskHandle): Context;
}
