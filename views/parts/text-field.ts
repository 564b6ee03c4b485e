/** Text fields are the REPL's line editor, so they take the same keys. */
import { useState } from "react";
import { plain } from "../../src/format/style.ts";
import { graphemes } from "../../src/format/width.ts";
import { editKey, initialEditor, setText } from "../../src/repl/editor.ts";
import type { EditorKey, EditorState } from "../../src/repl/editor-state.ts";
import { editorView } from "../../src/repl/editor-view.ts";
import { accent, type Line, line, type Size } from "../draw/line.ts";
import { styled } from "../draw/styled.ts";
import { formatStyle } from "../draw/theme.ts";
import { bind, type Command } from "../keys/commands.ts";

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

/** `/` on a list: it narrows as you type. Enter keeps the filter and Esc clears it. */
export interface Filter {
  readonly text: string;
  readonly typing: boolean;
  start(): void;
  keep(): void;
  clear(): void;
  readonly onKey?: (key: EditorKey) => boolean;
  /** For a pane's edge; undefined when there is no filter. */
  readonly label?: Line;
}

export function useFilter(): Filter {
  const [{ field, typing }, setState] = useState({ field: fieldWith(""), typing: false });
  const clear = (): void => setState({ field: fieldWith(""), typing: false });
  function onKey(key: EditorKey): boolean {
    const typed = typeInto(field, key);
    if (typed) setState({ field: typed, typing });
    else if (key.name === "ctrl+c") clear();
    return typed !== undefined || key.name === "ctrl+c";
  }
  const shown = fieldLines(field, { width: 200, height: 1 }, typing)[0];
  return {
    text: field.text,
    typing,
    start: () => setState({ field, typing: true }),
    keep: () => setState({ field, typing: false }),
    clear,
    onKey: typing ? onKey : undefined,
    label: typing || field.text ? line(accent("/"), shown) : undefined,
  };
}

/** Whether every word of a filter is in the text, in any case. */
export function matcher(filter: string): (text: string) => boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** While the filter is typed, its keys stand in for the list's own. Afterwards Esc clears it before going back. */
export function filterCommands(filter: Filter, own: readonly Command[]): Command[] {
  if (filter.typing)
    return bind("dialog", {
      accept: { run: filter.keep, hint: "keep the filter" },
      close: { run: filter.clear, hint: "clear it" },
    });
  return [...own, ...bind("everywhere", { back: filter.text !== "" && { run: filter.clear, hint: "show all" } })];
}
