/** Text fields are the REPL's line editor, so they take the same keys. */

import type { Line, Size } from "../../src/format/line.ts";
import { plain } from "../../src/format/style.ts";
import { styled } from "../../src/format/styled.ts";
import { formatStyle } from "../../src/format/theme.ts";
import { graphemes } from "../../src/format/width.ts";
import { editKey, initialEditor, setText } from "../../src/repl/editor.ts";
import type { EditorKey, EditorState } from "../../src/repl/editor-state.ts";
import { editorView } from "../../src/repl/editor-view.ts";

export type FieldKind = "text" | "sql" | "password";

/** Keys that mean something to the form or list around a field. */
const passedOn = ["enter", "escape", "tab", "shift+tab", "up", "down", "pageup", "pagedown", "ctrl+c", "ctrl+r"];

export function fieldWith(text: string): EditorState {
  return setText(initialEditor([]), text);
}

/** Undefined if the key is not for the field. Only SQL may have several lines. */
export function typeInto(field: EditorState, key: EditorKey, kind: FieldKind = "text"): EditorState | undefined {
  if (passedOn.includes(key.name) || (key.name === "alt+enter" && kind !== "sql")) return undefined;
  const isOneLine = key.name === "paste" && kind !== "sql";
  const text = isOneLine ? key.text?.replace(/[\r\n]+$/, "").replace(/[\r\n]+/g, " ") : key.text;
  return editKey(field, { ...key, text }, () => true).state;
}

export function fieldLines(field: EditorState, size: Size, focused: boolean, kind: FieldKind = "text"): Line[] {
  const mask = (text: string): string => "•".repeat([...graphemes(text)].length);
  const masked = { text: mask(field.text), cursor: mask(field.text.slice(0, field.cursor)).length };
  const shown = kind === "password" ? { ...field, ...masked } : field;
  const style = kind === "sql" ? formatStyle : plain;
  return editorView(shown, { ...size, prompt: "", style, drawCursor: focused }).lines.map(styled);
}
