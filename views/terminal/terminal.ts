import type { EditorKey } from "../../src/repl/editor-state.ts";
import { bracketedPaste, readKeys } from "../../src/repl/keyboard.ts";

const alternateScreen = { on: "\u001b[?1049h\u001b[H", off: "\u001b[?1049l" } as const;
const cursor = { hide: "\u001b[?25l", show: "\u001b[?25h" } as const;

/** The terminal's modes, taken for the screens and given back. Both steps are synchronous and may be repeated. */
export class Terminal {
  readonly #onKey: (key: EditorKey) => void;
  #stopReading: (() => void) | undefined;

  constructor(onKey: (key: EditorKey) => void) {
    this.#onKey = onKey;
  }

  take(): void {
    if (this.#stopReading) return;
    process.stdin.setRawMode(true);
    this.#stopReading = readKeys(process.stdin, this.#onKey);
    process.stdin.resume();
    process.stdout.write(alternateScreen.on + cursor.hide + bracketedPaste.on);
  }

  release(): void {
    if (!this.#stopReading) return;
    this.#stopReading();
    this.#stopReading = undefined;
    process.stdin.pause();
    process.stdout.write(bracketedPaste.off + alternateScreen.off + cursor.show);
    process.stdin.setRawMode(false);
  }
}
