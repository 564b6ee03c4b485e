import { key } from "./binding.ts";

export const replKeys = {
  repl: {
    leave: key("escape", "Go back to the screen", "back"),
    complete: key("tab", "Complete a command, table, column or definition", "complete"),
    grid: key("ctrl+g", "Open the last result in a grid", "grid"),
    export: key("ctrl+x", "Export the last result", "export"),
    search: key("ctrl+r", "Search the history", "history"),
    pageUp: key("pageup", "Scroll the output back", "scroll"),
    pageDown: key("pagedown", "Scroll the output on"),
    help: key("\\?", "List the commands and editing keys", "help"),
  },
} as const;

export const replTitles: Readonly<Record<keyof typeof replKeys, string>> = {
  repl: "REPL",
};
