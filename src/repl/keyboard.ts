import { emitKeypressEvents, type Interface, type Key } from "node:readline";
import { editorBindings } from "./editor.ts";
import type { EditorKey } from "./editor-state.ts";

/** With it on, the terminal marks where a paste starts and ends, so that a line break in it is not taken for Enter. */
export const bracketedPaste = { on: "\u001b[?2004h", off: "\u001b[?2004l" } as const;

function decode({ name, sequence = "", ctrl, meta, shift }: Key): EditorKey | undefined {
  if (sequence === "\u001f") return { name: "ctrl+_" };
  if (!/\p{Cc}/u.test(sequence)) return { name: "text", text: sequence };
  if (name === undefined || name === "undefined") return undefined;
  if (name === "escape") return { name };
  if (name === "tab" && shift) return { name: "shift+tab" };
  return { name: `${ctrl ? "ctrl+" : meta ? "alt+" : ""}${name === "return" ? "enter" : name}` };
}

/** Esc and a key typed straight after it arrive as Alt with that key. They are two keys unless the editor has that one. */
function keysIn(key: Key): EditorKey[] {
  const { sequence = "" } = key;
  const whole = decode(key);
  const followsEscape = sequence.startsWith("\u001b") && sequence.length > 1 && !/^.[[O]./s.test(sequence);
  const isBound =
    sequence[1] !== "\u001b" && !key.shift && editorBindings.some(({ keys }) => keys.includes(whole?.name ?? ""));
  if (!followsEscape || (isBound && !key.ctrl && whole?.name.startsWith("alt+"))) return whole ? [whole] : [];
  return [{ name: "escape" }, ...keysIn({ ...key, sequence: sequence.slice(1), meta: false })];
}

/** Reports each key, and each paste as one key, until the returned function is called. Raw mode is the caller's. */
export function readKeys(input: NodeJS.ReadableStream, onKey: (key: EditorKey) => void): () => void {
  let pasted: string | undefined;
  function onKeypress(_text: string | undefined, key: Key): void {
    if (key.name === "paste-start") pasted = "";
    else if (key.name === "paste-end") {
      onKey({ name: "paste", text: pasted ?? "" });
      pasted = undefined;
    } else if (pasted !== undefined) pasted += key.sequence;
    else for (const decoded of keysIn(key)) onKey(decoded);
  }
  // Node would otherwise wait half a second after Esc to see whether a sequence follows.
  emitKeypressEvents(input, { escapeCodeTimeout: 30 } as unknown as Interface);
  input.on("keypress", onKeypress);
  return () => void input.off("keypress", onKeypress);
}
