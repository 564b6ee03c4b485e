import { key } from "./binding.ts";

export const generalKeys = {
  everywhere: {
    help: key("?", "List the keys that work here, and run one", "help"),
    back: key("escape", "Go back"),
    prompt: key(":", "Open the REPL for SQL and commands", "repl"),
    sessions: key("S", "Open past sessions and drafts"),
    connect: key("C", "Connect to another warehouse"),
    refresh: key("R", "Read everything on screen again"),
    cancel: key("ctrl+c", "Cancel what is running; twice with nothing running, quit"),
    suspend: key("ctrl+z", "Suspend to the shell"),
    quit: key("q", "Quit", "quit"),
  },
  move: {
    up: key("up k", "Up"),
    down: key("down j", "Down"),
    left: key("left h", "Left"),
    right: key("right l", "Right"),
    pageUp: key("pageup ctrl+u", "A page up"),
    pageDown: key("pagedown ctrl+d", "A page down"),
    first: key("g home", "To the first row"),
    last: key("G end", "To the last row"),
    nextPane: key("tab", "To the next pane", "pane"),
    previousPane: key("shift+tab", "To the previous pane"),
  },
  connect: {
    choose: key("enter", "Connect to the selected warehouse", "connect"),
    other: key("n /", "Type a new connection", "new connection"),
    demo: key("d", "Open the practice warehouse", "demo"),
  },
  sessions: {
    open: key("enter", "Pick up a draft, open a session, or put a command back at the prompt", "open"),
    search: key("/", "Search what was typed", "search"),
    discard: key("x", "Discard this draft", "discard"),
    copy: key("y", "Copy the command or draft", "copy"),
  },
  dialog: {
    // Not Enter, which may still be down from the command that asked.
    yes: key("y", "Answer yes", "yes"),
    no: key("n escape", "Answer no", "no"),
    accept: key("enter", "Accept", "ok"),
    complete: key("tab", "Take the next suggestion", "complete"),
    nextField: key("down tab", "To the next field", "next field"),
    previousField: key("up shift+tab", "To the previous field"),
    newLine: key("alt+enter", "Start a new line of SQL", "new line"),
    filter: key("/", "Filter the choices", "filter"),
    copy: key("y", "Copy the text", "copy"),
    close: key("escape q", "Close", "close"),
  },
} as const;

export const generalTitles: Readonly<Record<keyof typeof generalKeys, string>> = {
  everywhere: "Everywhere",
  move: "Moving",
  connect: "Connect",
  sessions: "Sessions",
  dialog: "Dialogs",
};
