import { key } from "./binding.ts";

export const definingKeys = {
  define: {
    preview: key("p", "Preview the load", "preview"),
    edit: key("enter", "Change this option, or choose this column's role", "change"),
    key: key("K", "Key: identifies a row, alone or with other key columns"),
    data: key("d", "Data: a change opens a new version"),
    ignore: key("i", "Ignore: stored, but never compared"),
    inplace: key("=", "In place: a change overwrites the open version"),
    exclude: key("x", "Leave out: never read or stored"),
    unset: key("backspace delete", "Put this option back to its default", "default"),
    when: key("W", "Say when these rows changed: at the load, in a column, as a log or as snapshots", "when"),
    suggestions: key("!", "List what the data suggests, and take or drop one"),
    save: key("w", "Save the definition", "save"),
    target: key("t", "Name the target", "target"),
    writable: key("T", "Put the target in a schema that this role can write"),
    source: key("s", "Choose the source: a table here or in another database, a query or files", "source"),
    checkKey: key("c", "Check the key for duplicates, or look for one in the data", "check key"),
    backfill: key("b", "Preview a load in the past, or a replay"),
    filter: key("/", "Filter the columns or options by name", "filter"),
    editor: key("E", "Edit the YAML in your editor"),
    copy: key("y", "Copy the YAML"),
  },
} as const;

export const definingTitles: Readonly<Record<keyof typeof definingKeys, string>> = {
  define: "Define",
};
