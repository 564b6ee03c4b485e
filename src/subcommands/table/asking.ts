import { type StepSize, stepSizes } from "../../text/calendar.ts";
import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface AskingFlags {
  readonly from?: string;
  readonly to?: string;
  readonly column?: string;
  readonly by?: string;
  readonly sum?: string;
  readonly every?: StepSize;
  readonly find?: string;
}

function stepSize(text: string): StepSize {
  const size = stepSizes.find((name) => name === text.toLowerCase());
  if (!size) throw new Error(`Give one of ${stepSizes.join(", ")}.`);
  return size;
}

export const asking: readonly Subcommand[] = [
  {
    name: "timeline",
    summary: "Show one key's versions and gaps, or find a key",
    args: { ...option.history, "[key...]": "values in key order, or column=value; \\N is NULL" },
    options: [
      { flags: "--find <text>", meaning: "list the keys that ever had a value with this text in it" },
      ...option.reading,
      option.out,
      ...option.csv,
    ],
    examples: ["customer 42", "customer id=42 --out audit.csv", "customer --find Tamm"],
    load: async () => (await import("../timeline.ts")).timeline,
  },
  {
    name: "asof",
    summary: "Show the table as it was at a time",
    args: { ...option.history, "<time>": "such as 2026-03-31, 2026-03, '3 weeks ago' or the run '#12'" },
    options: [
      { flags: "--where <condition>", meaning: "only these rows, as SQL" },
      ...option.reading,
      option.out,
      ...option.csv,
    ],
    examples: ["customer 2024-06-30", "customer '2024-06-30 12:00' --where \"tier = 'gold'\" --csv"],
    load: async () => (await import("../asof.ts")).asof,
  },
  {
    name: "diff",
    summary: "Show what changed between two times",
    args: { ...option.history, "<from>": "the earlier time", "<to>": "the later time" },
    options: [
      ...option.reading,
      { ...option.limit, meaning: "show this many of each kind (default: 20)" },
      option.out,
      option.perValue,
      ...option.csv,
    ],
    examples: ["customer 2024-01-01 2024-07-01", "customer 2024-01-01 now --out changes.csv"],
    load: async () => (await import("../diff.ts")).diff,
  },
  {
    name: "changes",
    summary: "Show every change in a period, oldest first",
    args: option.history,
    options: [
      { flags: "--from <time>", meaning: "changes after this time (default: all)" },
      { flags: "--to <time>", meaning: "changes up to and at this time (default: now)" },
      { flags: "--column <column>", meaning: "only updates that changed this column" },
      { flags: "--where <condition>", meaning: "only changes whose old or new row meets this SQL" },
      ...option.reading,
      { ...option.limit, meaning: "show this many (default: 20)" },
      option.out,
      option.perValue,
      ...option.csv,
    ],
    examples: [
      "customer --from 2026-03 --to 2026-04 --column tier",
      "customer --from '3 weeks ago' --out changes.xlsx",
    ],
    load: async () => (await import("../changes.ts")).changes,
  },
  {
    name: "trend",
    summary: "Chart the live keys, or a sum, over time",
    args: option.history,
    options: [
      { flags: "--by <column>", meaning: "one series for each value of this column" },
      {
        flags: "--every <step>",
        meaning: "day, week, month, quarter or year (default: month, or day for a short period)",
        parse: stepSize,
      },
      { flags: "--sum <column>", meaning: "add this column up, in place of counting keys" },
      { flags: "--from <time>", meaning: "start with the step that holds this time (default: the first load)" },
      { flags: "--to <time>", meaning: "end with the step that holds this time (default: now)" },
      { flags: "--where <condition>", meaning: "only these rows, as SQL" },
      ...option.reading,
      { ...option.limit, meaning: "draw this many series (default: 20)" },
      option.out,
      ...option.csv,
    ],
    examples: ["customer --by tier", "contract --sum fee --every quarter --from 2025 --out fees.xlsx"],
    load: async () => (await import("../trend.ts")).trend,
  },
];
