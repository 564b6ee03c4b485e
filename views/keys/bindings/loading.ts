import { key } from "./binding.ts";

export const loadingKeys = {
  browse: {
    open: key("enter", "Look at a table's rows, preview a definition or pick up a draft", "open"),
    define: key("d", "Define a history of this table, or edit its definition", "define"),
    preview: key("p", "Preview a load", "preview"),
    backfill: key("b", "Preview a load in the past, or a replay", "backfill"),
    filter: key("/", "Filter the list by name", "filter"),
    create: key("n", "Define a new history of a table, a query or CSV files"),
    discard: key("x", "Discard this draft", "discard"),
    copy: key("y", "Copy the name"),
  },
  practice: {
    nextDay: key("N", "Move the practice shop's source data on by a day", "next day"),
    reset: key("Z", "Reset the practice warehouse"),
  },
  preview: {
    apply: key("a", "Apply the plan, after a question", "apply"),
    leaveOut: key("space", "Leave this key out of the run, or take it back in", "leave out"),
    leaveOutAll: key("x", "Leave out every key that the filter shows", "leave all out"),
    takeBack: key("X", "Take back in every key that the filter shows"),
    newColumn: key("n", "Add the source's new columns to the target, or ignore them", "new column"),
    problems: key("b", "Read the blockers and notices, and browse their rows", "blockers"),
    options: key("o @", "Set the time, interval, scope and source of the load", "time"),
    loads: key("L", "List a replay's loads, each with its interval and counts", "loads"),
    sql: key("s", "Show the SQL", "SQL"),
    define: key("d", "Edit the definition"),
    save: key("w", "Save the definition"),
    replan: key("R", "Plan again from the source as it is now"),
  },
  receipt: {
    done: key("enter", "Go back to Browse", "done"),
    save: key("w", "Save the definition", "save definition"),
    timeline: key("t", "Open the timeline of the key that was selected", "timeline"),
    changes: key("v", "See this run's changes", "changes"),
    copy: key("y", "Copy the receipt"),
  },
} as const;

export const loadingTitles: Readonly<Record<keyof typeof loadingKeys, string>> = {
  browse: "Browse",
  practice: "Practice warehouse",
  preview: "Preview",
  receipt: "Receipt",
};
