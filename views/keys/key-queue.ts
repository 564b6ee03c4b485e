import type { EditorKey } from "../../src/repl/editor-state.ts";
import type { Shell } from "../shell/shell.ts";
import { Watched } from "../shell/watched.ts";
import { type Command, commandFor } from "./commands.ts";

/** How a screen or dialog takes keys. */
export interface Input {
  readonly commands: readonly Command[];
  /** Gets each key first while text is being typed, and says whether it took it. */
  readonly onKey?: (key: EditorKey) => boolean;
  /** What its keys work on is still loading, so they wait. Those that work everywhere do not. */
  readonly waiting?: boolean;
}

/** After this long a wait has been seen, and Esc means "stop waiting" rather than a key typed ahead. */
const noticeableMs = 700;
/** A key this soon after another was typed with it, and is no answer to anything on screen. */
const burstMs = 100;

/**
 * Keys in the order typed. One is handled at a time, and only once React has drawn the effect of the one before and
 * the top layer is ready for it, so a burst of keys does just what the same keys do when typed slowly.
 */
export class KeyQueue {
  /** Goes up whenever a key may have become ready. `Keyboard` hands it back once React has caught up. */
  readonly turn = new Watched(0);
  readonly #shell: Pick<Shell, "layers" | "tasks" | "notice" | "quit" | "suspend">;
  readonly #inputs = new Map<number, Input>();
  #queue: { readonly key: EditorKey; readonly at: number }[] = [];
  #quitArmed = false;
  #lastPressedAt = 0;
  /** A question that is open but not yet drawn. */
  #unseen: number | undefined;

  constructor(shell: Pick<Shell, "layers" | "tasks" | "notice" | "quit" | "suspend">) {
    this.#shell = shell;
    shell.tasks.subscribe(() => this.#wake());
    shell.layers.subscribe(() => this.#wake());
  }

  get waiting(): number {
    return this.#queue.length;
  }

  register(layer: number, input: Input): () => void {
    this.#inputs.set(layer, input);
    if (layer === this.#unseen && this.drop()) {
      this.#shell.notice.set({ kind: "warning", text: "Keys typed before this question were not taken as an answer." });
    }
    if (layer === this.#unseen) this.#unseen = undefined;
    this.#wake();
    return () => this.#inputs.delete(layer);
  }

  /** Forgets the keys typed ahead, which were meant for something else. Says whether there were any. */
  drop(): boolean {
    return this.#queue.splice(0).length > 0;
  }

  /** Keys typed before the dialog just opened is on screen are no answer to it. */
  untilSeen<T>(answer: Promise<T>): Promise<T> {
    this.#unseen = this.#shell.layers.topId;
    return answer;
  }

  press(key: EditorKey): void {
    const { tasks, layers, suspend } = this.#shell;
    const now = performance.now();
    const held = tasks.holding(layers.topId);
    const isInBurst = now - this.#lastPressedAt < burstMs;
    this.#lastPressedAt = now;
    const isSeen = (since: number | undefined): boolean =>
      !isInBurst && since !== undefined && now - since > noticeableMs;
    // Under a dialog that a task has opened, Ctrl-C is that dialog's answer.
    const isAsking = !held && tasks.get().some(({ holds }) => holds !== undefined);
    if (key.name === "ctrl+z") suspend();
    else if (key.name === "ctrl+c" && !isAsking && tasks.cancel()) this.drop();
    else if (key.name === "ctrl+c" && held) this.#interrupt();
    else if (key.name === "escape" && isSeen(held?.startedAt)) {
      held?.controller.abort();
      this.drop();
    } else {
      if (key.name === "escape" && isSeen(this.#queue[0]?.at)) this.drop();
      this.#queue.push({ key, at: now });
      this.#wake();
    }
  }

  /** Handles the next key, unless something has changed since `turn` was drawn. */
  proceed(turn: number): void {
    const { layers, tasks, notice } = this.#shell;
    const key = this.#queue[0]?.key;
    const input = this.#inputs.get(layers.topId);
    if (!key || !input || turn !== this.turn.get() || tasks.holding(layers.topId)) return;
    const command = commandFor(input.commands, key);
    const needsNothing = command?.scope === "everywhere" || key.name.startsWith("alt+");
    if (input.waiting && !input.onKey && !needsNothing) return;
    this.#queue.shift();
    notice.set(undefined);
    const taken = input.onKey?.(key) ?? false;
    if (key.name === "ctrl+c" && !taken) this.#interrupt();
    else if (key.name.startsWith("alt+") && !taken && !command) this.#splitAlt(key);
    else {
      this.#quitArmed = false;
      if (!taken && command?.disabled) notice.set({ kind: "warning", text: command.disabled });
      else if (!taken) command?.run?.();
    }
    this.#wake();
  }

  /** Esc with a key straight after it arrives as Alt with that key, which only text fields have a use for. */
  #splitAlt({ name }: EditorKey): void {
    const rest = name.slice("alt+".length);
    const both = [{ name: "escape" }, rest.length === 1 ? { name: "text", text: rest } : { name: rest }];
    this.#queue.unshift(...both.map((key) => ({ key, at: performance.now() })));
  }

  #interrupt(): void {
    if (this.#quitArmed) this.#shell.quit();
    this.#quitArmed = true;
    this.#shell.notice.set({ kind: "warning", text: "Press ctrl+c again to quit." });
  }

  #wake(): void {
    if (this.#queue.length > 0) this.turn.set(this.turn.get() + 1);
  }
}
