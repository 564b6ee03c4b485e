/** The line editor of both REPLs, as pure functions from a state and a key to the next state. */
import { searchKey, startSearch, walkHistory } from "./editor-history.ts";
import * as motion from "./editor-motions.ts";
import type { Completion, Edit, EditorKey, EditorState } from "./editor-state.ts";

const undoDepth = 200;

export function initialEditor(history: readonly string[]): EditorState {
  return { text: "", cursor: 0, history, killed: "", earlier: [] };
}

function replace(state: EditorState, from: number, to: number, text: string): EditorState {
  return {
    ...state,
    text: state.text.slice(0, from) + text + state.text.slice(to),
    cursor: from + text.length,
    earlier: [...state.earlier.slice(1 - undoDepth), { text: state.text, cursor: state.cursor }],
  };
}

export function setText(state: EditorState, text: string): EditorState {
  return { ...replace(state, 0, state.text.length, text), menu: undefined, search: undefined, recalled: undefined };
}

const insert = (state: EditorState, text: string): EditorState => replace(state, state.cursor, state.cursor, text);

type Change = (state: EditorState) => EditorState;

function move(to: motion.Motion): Change {
  return (state) => ({ ...state, cursor: to(state) });
}

function erase(to: motion.Motion, keep: boolean = false): Change {
  return (state) => {
    const [from, end] = [Math.min(state.cursor, to(state)), Math.max(state.cursor, to(state))];
    if (from === end) return state;
    return { ...replace(state, from, end, ""), killed: keep ? state.text.slice(from, end) : state.killed };
  };
}

function vertical(step: -1 | 1): Change {
  return (state) => {
    // An entry that is only being passed is left at once, however many lines it has.
    const passing =
      state.recalled && state.cursor === state.text.length && state.history[state.recalled.index] === state.text;
    const cursor = passing ? undefined : motion.nextLine(state, step);
    return cursor === undefined ? walkHistory(state, step) : { ...state, cursor };
  };
}

function transpose(state: EditorState): EditorState {
  const { text } = state;
  const middle = state.cursor === motion.lineEnd(state) ? motion.left(state) : state.cursor;
  const [from, to] = [motion.left({ text, cursor: middle }), motion.right({ text, cursor: middle })];
  return replace(state, from, to, text.slice(middle, to) + text.slice(from, middle));
}

interface Binding {
  readonly keys: readonly string[];
  readonly does: string;
  /** Missing where `editKey` has to ask something of its caller. */
  readonly change?: Change;
}

/** Feeds the keys, `\?` and the manual. */
export const editorBindings: readonly Binding[] = [
  { keys: ["enter"], does: "run, or start a new line while the SQL lacks its semicolon" },
  { keys: ["alt+enter"], does: "start a new line", change: (state) => insert(state, "\n") },
  { keys: ["tab", "shift+tab"], does: "complete, then step through the choices" },
  { keys: ["up", "ctrl+p"], does: "line above, or earlier history", change: vertical(-1) },
  { keys: ["down", "ctrl+n"], does: "line below, or later history", change: vertical(1) },
  { keys: ["ctrl+r"], does: "search the history", change: startSearch },
  { keys: ["left", "ctrl+b"], does: "back a character", change: move(motion.left) },
  { keys: ["right", "ctrl+f"], does: "on a character", change: move(motion.right) },
  { keys: ["alt+b", "ctrl+left", "alt+left"], does: "back a word", change: move(motion.wordLeft) },
  { keys: ["alt+f", "ctrl+right", "alt+right"], does: "on a word", change: move(motion.wordRight) },
  { keys: ["home", "ctrl+a"], does: "start of the line", change: move(motion.lineStart) },
  { keys: ["end", "ctrl+e"], does: "end of the line", change: move(motion.lineEnd) },
  { keys: ["backspace", "ctrl+h"], does: "erase the character before", change: erase(motion.left) },
  {
    keys: ["delete", "ctrl+d"],
    does: "erase the character; Ctrl-D on an empty line leaves",
    change: erase(motion.right),
  },
  { keys: ["ctrl+w"], does: "cut back to a space", change: erase(motion.spaceLeft, true) },
  { keys: ["alt+backspace"], does: "cut the word before", change: erase(motion.wordLeft, true) },
  { keys: ["alt+d"], does: "cut the word after", change: erase(motion.wordRight, true) },
  { keys: ["ctrl+u"], does: "cut to the start of the line", change: erase(motion.lineStart, true) },
  { keys: ["ctrl+k"], does: "cut to the end of the line", change: erase(motion.lineEnd, true) },
  { keys: ["ctrl+y"], does: "put back what was cut", change: (state) => insert(state, state.killed) },
  { keys: ["ctrl+t"], does: "swap two characters", change: transpose },
  {
    keys: ["ctrl+_"],
    does: "undo",
    change: (state) => ({ ...state, ...state.earlier.at(-1), earlier: state.earlier.slice(0, -1) }),
  },
  { keys: ["ctrl+l"], does: "clear the screen" },
  { keys: ["ctrl+c"], does: "drop what is typed, or cancel what is running" },
];

export function editKey(given: EditorState, key: EditorKey, isComplete: (text: string) => boolean): Edit {
  const handled = given.search ? searchKey(given, given.search, key) : menuKey(given, key);
  if (handled) return { state: handled };
  const state = { ...given, search: undefined, menu: undefined };
  const empty = state.text === "";
  switch (key.name) {
    case "text":
    case "paste":
      return { state: insert(state, (key.text ?? "").replace(/\r\n?/g, "\n")) };
    case "enter":
      return isComplete(state.text) ? submit(state) : { state: insert(state, "\n") };
    case "tab":
      return { state, action: { kind: "complete" } };
    case "escape":
      return { state, action: { kind: "escape" } };
    case "ctrl+l":
      return { state, action: { kind: "clear" } };
    case "ctrl+c":
      return empty ? { state, action: { kind: "interrupt" } } : { state: setText(state, "") };
  }
  if (key.name === "ctrl+d" && empty) return { state, action: { kind: "exit" } };
  return { state: editorBindings.find(({ keys }) => keys.includes(key.name))?.change?.(state) ?? state };
}

function submit({ text, history, killed }: EditorState): Edit {
  const entry = text.trim();
  const longer = entry === "" ? history : [...history.filter((earlier) => earlier !== entry), entry];
  return { state: { ...initialEditor(longer), killed }, action: { kind: "submit", text } };
}

function menuKey(state: EditorState, { name }: EditorKey): EditorState | undefined {
  const { menu } = state;
  if (!menu) return undefined;
  if (name === "escape" || (name === "enter" && menu.selected >= 0)) return { ...state, menu: undefined };
  const forward = name === "tab" || name === "down";
  if (!forward && name !== "shift+tab" && name !== "up") return undefined;
  const count = menu.candidates.length;
  const selected = (forward ? menu.selected + 1 : Math.max(menu.selected, 0) + count - 1) % count;
  const chosen = replace(state, menu.start, state.cursor, menu.candidates[selected]?.text ?? "");
  return { ...chosen, menu: { ...menu, selected } };
}

/** One candidate is put in. Of several, what they share is put in, and a menu opens. */
export function applyCompletion(state: EditorState, { text, start, candidates }: Completion): EditorState {
  const [first] = candidates;
  if (first === undefined || text !== state.text || start > state.cursor) return state;
  if (candidates.length === 1) {
    const goesOn = first.kind === "table" || first.kind === "column" || /[./]$/.test(first.text);
    return replace(state, start, state.cursor, goesOn || text[state.cursor] === " " ? first.text : `${first.text} `);
  }
  let shared = first.text;
  for (const candidate of candidates)
    while (!candidate.text.startsWith(shared)) shared = [...shared].slice(0, -1).join("");
  const typed = text.slice(start, state.cursor);
  const isLonger = shared.length > typed.length && shared.toLowerCase().startsWith(typed.toLowerCase());
  return {
    ...(isLonger ? replace(state, start, state.cursor, shared) : state),
    menu: { start, candidates, selected: -1 },
  };
}
