import { key } from "./binding.ts";

export const askingKeys = {
  history: {
    timeline: key("t", "Find a key by any value it ever had, and open its timeline", "timeline"),
    runs: key("r", "List the runs", "runs"),
    undo: key("u", "Preview an undo of the latest run", "undo"),
    asOf: key("o", "Show the table as of a time", "as of"),
    diff: key("D", "Show what changed between two times", "diff"),
    check: key("c", "Check the history's integrity", "check"),
  },
  rows: {
    timeline: key("enter t", "Open this key's timeline", "timeline"),
    record: key("enter v", "Show the whole row", "record"),
    where: key("/ f", "Filter the rows with a WHERE condition", "where"),
    sort: key("s", "Sort by this column: up, down, not at all", "sort"),
    export: key("e", "Export the rows as CSV or JSON Lines", "export"),
    copy: key("y", "Copy this value", "copy"),
    copyRow: key("Y", "Copy this row"),
  },
  changes: {
    details: key("enter", "Show this change whole", "details"),
    choose: key("enter", "Show only these changes", "show these"),
    columns: key("c", "See how each column changed, commonest first", "columns"),
    filter: key("f", "Filter by kind of change or by column", "filter"),
    timeline: key("t", "Open this key's timeline; in a preview, before and after", "timeline"),
    search: key("/", "Filter by key", "key"),
    clear: key("escape", "Clear the filter", "show all"),
    export: key("e", "Export the changes that the filter shows", "export"),
    copy: key("y", "Copy this value"),
  },
} as const;

export const askingTitles: Readonly<Record<keyof typeof askingKeys, string>> = {
  history: "Any history",
  rows: "Rows",
  changes: "Changes",
};
