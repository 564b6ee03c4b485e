import { key } from "./binding.ts";

export const loadingKeys = {
  board: {
    mark: key("space", "Mark this history, to apply several at once", "mark"),
    markPending: key("A", "Mark all that are pending and have tripped no guard", "mark pending"),
    apply: key("a", "Apply the marked loads, or this one, after one question", "apply"),
    plan: key("P", "Plan this history now, also if it is very large"),
    tables: key("tab", "Browse tables, drafts and definitions", "tables"),
  },
  browse: {
    open: key("enter", "Look at a table's rows, preview a definition or pick up a draft", "open"),
    define: key("d", "Define a history of this table, or edit its definition", "define"),
    preview: key("p", "Preview a load", "preview"),
    backfill: key("b", "Preview a load in the past, or a replay", "backfill"),
    mark: key("space", "Mark this table; d then defines all that are marked", "mark"),
    markSchema: key("A", "Mark all of this schema's tables that the filter shows"),
    board: key("B", "Open the board", "board"),
    filter: key("/", "Filter the list by name", "filter"),
    create: key("n", "Define a new history of a table, a query or CSV files"),
    otherDatabase: key("E", "Pick a source table in another database"),
    openPlan: key("O", "Open a saved plan"),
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
    ignore: key("i", "Ignore changes of the column under the cursor, and plan again", "ignore column"),
    note: key("m", "Write a note on why, for the ledger"),
    accept: key("!", "Do what the blocker suggests"),
    problems: key("b", "Read the blockers and notices, and browse their rows", "blockers"),
    options: key("o @", "Set the time, interval, scope and source of the load", "time"),
    loads: key("L", "List a replay's loads, each with its interval and counts", "loads"),
    sql: key("s", "Show the SQL", "SQL"),
    define: key("d", "Edit the definition"),
    save: key("w", "Save the definition"),
    savePlan: key("W", "Save this plan to a file, to be applied later or by someone else"),
    replan: key("R", "Plan again from the source as it is now"),
  },
  receipt: {
    done: key("enter", "Go back to the board, or to Browse", "done"),
    save: key("w", "Save the definition", "save definition"),
    timeline: key("t", "Open the timeline of the key that was selected", "timeline"),
    changes: key("v", "See this run's changes", "changes"),
    copy: key("y", "Copy the receipt"),
  },
} as const;

export const loadingTitles: Readonly<Record<keyof typeof loadingKeys, string>> = {
  board: "Board",
  browse: "Browse",
  practice: "Practice warehouse",
  preview: "Preview",
  receipt: "Receipt",
};
