import type { EditorKey } from "../../src/repl/editor-state.ts";
import { bracketedPaste, readKeys } from "../../src/repl/keyboard.ts";

const alternateScreen = { on: "\u001b[?1049h\u001b[H", off: "\u001b[?1049l" } as const;
/** A terminal that takes some emoji for wider than yore does would otherwise wrap its row, and shift all below. */
const wrapping = { off: "\u001b[?7l", on: "\u001b[?7h" } as const;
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
    process.stdout.write(alternateScreen.on + cursor.hide + wrapping.off + bracketedPaste.on);
  }

  release(): void {
    if (!this.#stopReading) return;
    this.#stopReading();
    this.#stopReading = undefined;
    process.stdin.pause();
    process.stdout.write(bracketedPaste.off + wrapping.on + alternateScreen.off + cursor.show);
    process.stdin.setRawMode(false);
  }
}
