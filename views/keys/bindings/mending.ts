import { key } from "./binding.ts";

export const mendingKeys = {
  timeline: {
    record: key("enter", "Show this version whole", "details"),
    side: key("tab b", "Switch between before and after the plan", "before/after"),
    find: key("/ t", "Find another key by any value it ever had", "find"),
    edit: key("e", "Correct this version's values and dates", "edit"),
    remove: key("x", "Preview a correction by which the key did not exist during this version"),
    erase: key("X", "Erase this key, or some of its columns, for good"),
    export: key("E", "Export the timeline", "export"),
    asOf: key("o", "Open the whole table as of this version's start", "table as of"),
    run: key("r", "See the changes of the run that wrote this version", "run"),
    copy: key("y", "Copy this version"),
  },
  correct: {
    preview: key("enter", "Preview the correction", "preview"),
    restore: key("ctrl+r", "Put this field back as it was", "restore"),
    cancel: key("escape ctrl+c", "Go back, and change nothing", "cancel"),
  },
  runs: {
    changes: key("enter", "See this run's changes", "changes"),
    details: key("v", "Show this run's ledger entry and definition", "details"),
    undo: key("u", "Preview an undo of this run, if it is next in line", "undo"),
    retract: key("x", "Retract this load, as if it had never been made", "retract"),
    restate: key("b", "Restate this run from a source that you name", "restate"),
    filter: key("/", "Filter the runs", "filter"),
    copy: key("y", "Copy this run's line"),
  },
} as const;

export const mendingTitles: Readonly<Record<keyof typeof mendingKeys, string>> = {
  timeline: "Timeline",
  correct: "Correcting a version",
  runs: "Runs",
};
