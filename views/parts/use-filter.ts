import { useState } from "react";
import { accent, type Line, line } from "../../src/format/line.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { bind, type Command } from "../keys/commands.ts";
import { fieldLines, fieldWith, typeInto } from "./text-field.ts";

/** `/` on a list: it narrows as you type. Enter keeps the filter and Esc clears it. */
export interface Filter {
  readonly text: string;
  readonly typing: boolean;
  /** Whether every word of the filter is in this text, in any case. */
  matches(text: string): boolean;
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
  const words = field.text.toLowerCase().split(/\s+/);
  return {
    text: field.text,
    typing,
    matches: (text) => words.every((word) => text.toLowerCase().includes(word)),
    start: () => setState({ field, typing: true }),
    keep: () => setState({ field, typing: false }),
    clear,
    onKey: typing ? onKey : undefined,
    label: typing || field.text ? line(accent("/"), shown) : undefined,
  };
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
