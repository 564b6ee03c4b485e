import { key } from "./binding.ts";

export const mendingKeys = {
  timeline: {
    record: key("enter", "Show this version whole", "details"),
    side: key("tab b", "Switch between before and after the plan", "before/after"),
    find: key("/ t", "Find another key by any value it ever had", "find"),
    export: key("e", "Export the timeline", "export"),
    asOf: key("o", "Open the whole table as of this version's start", "table as of"),
    run: key("r", "See the changes of the run that wrote this version", "run"),
    copy: key("y", "Copy this version"),
  },
  runs: {
    changes: key("enter", "See this run's changes", "changes"),
    details: key("v", "Show this run's ledger entry and definition", "details"),
    restate: key("b", "Restate this run from the source as it is now", "restate"),
    filter: key("/", "Filter the runs", "filter"),
    copy: key("y", "Copy this run's line"),
  },
} as const;

export const mendingTitles: Readonly<Record<keyof typeof mendingKeys, string>> = {
  timeline: "Timeline",
  runs: "Runs",
};
