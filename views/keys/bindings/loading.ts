import { job, key } from "./binding.ts";

export const loadingKeys = {
  browse: {
    filter: key("/", "Filter the list by name", "filter"),
    board: key("B", "Open the board", "board"),
    copy: key("y", "Copy the name"),
    ...job("Load", {
      open: key("enter", "Open it: a load's preview, a table's rows or a draft", "open"),
      preview: key("p", "Preview a load", "preview"),
      backfill: key("b", "Preview a load in the past, or a replay", "backfill"),
      openPlan: key("O", "Open a saved plan"),
    }),
    ...job("Define", {
      define: key("d", "Define this table's history, or edit its definition", "define"),
      create: key("n", "Define a new history of a table, a query or files"),
      otherDatabase: key("s", "Pick a source table in another database"),
      mark: key("space", "Mark this table; d then defines all that are marked", "mark"),
      markSchema: key("A", "Mark all of this schema's tables that the filter shows"),
      discard: key("x", "Discard this draft", "discard"),
    }),
  },
  board: {
    tables: { ...key("tab", "Browse tables, drafts and definitions", "tables"), job: "Browse" },
    ...job("Load", {
      apply: key("a", "Apply this load, or those marked, after one question", "apply"),
      mark: key("space", "Mark this history, to apply several at once", "mark"),
      markPending: key("A", "Mark all that are pending and have tripped no guard", "mark all"),
      plan: key("P", "Plan this history now, also if it is very large"),
    }),
  },
  preview: {
    ...job("Review and apply", {
      apply: key("a", "Apply the plan, after a question", "apply"),
      savePlan: key("W", "Save the plan to a file, for later or for someone else"),
      note: key("m", "Write a note on why, for the ledger"),
      problems: key("b", "Read the blockers and notices, and browse their rows", "blockers"),
      loads: key("L", "List a replay's loads, with their intervals and counts", "loads"),
      sql: key("s", "Show the SQL", "SQL"),
    }),
    ...job("Leave keys out", {
      leaveOut: key("space", "Leave this key out of the run, or take it back in", "leave out"),
      leaveOutAll: key("x", "Leave out every key that the filter shows", "leave all out"),
      takeBack: key("X", "Take back in every key that the filter shows"),
    }),
    ...job("Change the load", {
      options: key("o @", "Set the time, interval, scope and source of the load", "time"),
      advice: key("!", "Follow the blocker's advice"),
      ignore: key("i", "Ignore changes of this column, and plan again", "ignore"),
      newColumn: key("n", "Add the source's new columns, or ignore them", "new column"),
      define: key("d", "Edit the definition"),
      save: key("w", "Save the definition"),
      replan: key("R", "Plan again from the source as it is now"),
    }),
  },
  receipt: {
    done: key("enter", "Go back to the board, or to Browse", "done"),
    save: key("w", "Save the definition", "save definition"),
    timeline: key("t", "Open the timeline of the key that was selected", "timeline"),
    changes: key("v", "See this run's changes", "changes"),
    copy: key("y", "Copy the receipt"),
  },
  define: {
    preview: key("p", "Preview the load", "preview"),
    backfill: key("b", "Preview a load in the past, or a replay"),
    save: key("w", "Save the definition", "save"),
    source: key("s", "Choose the source: a table, a query or files", "source"),
    target: key("t", "Name the target", "target"),
    writable: key("T", "Put the target in a schema that this role can write"),
    when: key("o @", "Say when these rows changed", "when"),
    suggestions: key("!", "Follow a problem's advice, or what the data suggests"),
    checkKey: key("c", "Check the key for duplicates, or look for one", "check key"),
    ...job("Columns and options", {
      edit: key("enter", "Change this option, or choose this column's role", "change"),
      key: key("K", "Key: identifies a row, alone or with other columns"),
      data: key("d", "Data: a change opens a new version"),
      ignore: key("i", "Ignore: stored, but never compared"),
      inplace: key("=", "In place: a change overwrites the open version"),
      exclude: key("x", "Exclude: never read or stored"),
      unset: key("delete backspace", "Put this option back to its default", "default"),
      filter: key("/", "Filter the columns or options by name", "filter"),
    }),
    ...job("YAML", {
      editor: key("E", "Edit the YAML in your editor"),
      copy: key("y", "Copy the YAML"),
    }),
  },
} as const;
