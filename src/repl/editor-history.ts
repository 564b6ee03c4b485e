import type { EditorKey, EditorState } from "./editor-state.ts";

/** Shows the entry before or after; past the newest, what had been typed. */
export function walkHistory(state: EditorState, step: -1 | 1): EditorState {
  const { history, recalled = { index: history.length, typed: state.text } } = state;
  const index = recalled.index + step;
  if (index < 0 || index > history.length) return state;
  const text = history[index] ?? recalled.typed;
  return { ...state, text, cursor: text.length, recalled: index < history.length ? { ...recalled, index } : undefined };
}

export function startSearch(state: EditorState): EditorState {
  const before = { text: state.text, cursor: state.cursor };
  return { ...state, search: { query: "", index: state.history.length, failed: false, before } };
}

type Search = NonNullable<EditorState["search"]>;

/** The newest entry below `limit` that holds the query, in any case. */
function find(state: EditorState, search: Search, query: string, limit: number): EditorState {
  const place = (entry: string): number => entry.toLowerCase().indexOf(query.toLowerCase());
  const index = state.history.findLastIndex((entry, at) => at < limit && place(entry) >= 0);
  const text = state.history[index];
  if (text === undefined) return { ...state, search: { ...search, query, failed: true } };
  return {
    ...state,
    text,
    cursor: Math.min(place(text), text.length),
    recalled: { index, typed: search.before.text },
    search: { ...search, query, index, failed: false },
  };
}

/** Undefined for a key that ends the search and then does its usual work. */
export function searchKey(state: EditorState, search: Search, key: EditorKey): EditorState | undefined {
  switch (key.name) {
    case "text":
    case "paste":
      return find(state, search, search.query + (key.text ?? ""), search.index + 1);
    case "backspace":
      return find(state, search, [...search.query].slice(0, -1).join(""), state.history.length);
    case "ctrl+r":
      return find(state, search, search.query, search.index);
    case "escape":
    case "ctrl+c":
    case "ctrl+g":
      return { ...state, ...search.before, search: undefined, recalled: undefined };
    // What was found may write, so it is put at the prompt to be read, and a second Enter runs it.
    case "enter":
    case "tab":
      return { ...state, cursor: state.text.length, search: undefined };
    default:
      return undefined;
  }
}
