/** Each command, declared once: for the shell, the REPL, help, completion and the manual. */
import * as option from "./options.ts";
import type { Subcommand } from "./subcommand.ts";

const definition = { "<def>": "a definition: its path, or its name under ./histories" };
const history = { "<def>": "a definition's path or name, or a history table" };
const reading = [option.target, option.key];

export const subcommands: readonly Subcommand[] = [
  {
    name: "tables",
    summary: "List tables and views, and mark the histories",
    args: { "[pattern]": "a name or schema.name, where * and ? are wildcards, as in psql" },
    options: option.csv,
    examples: ["", "'stage.*'"],
    load: async () => (await import("./catalog.ts")).tables,
  },
  {
    name: "describe",
    summary: "Show a table's columns, keys and indexes",
    args: { "<table>": "a table or view" },
    options: option.csv,
    examples: ["stage.customer"],
    load: async () => (await import("./catalog.ts")).describe,
  },
  {
    name: "define",
    summary: "Print or save a definition, with a verified key",
    args: { "<source>": "the table, view, query or CSV file to keep the history of" },
    options: [
      { ...option.target, meaning: "the history table; without it, one is suggested" },
      { ...option.key, meaning: "the key columns, with commas between; without it, a key is suggested" },
      { flags: "--save [name]", meaning: "save it under ./histories, or at a path; named after the source by default" },
      { flags: "--force", meaning: "let --save replace a file" },
    ],
    examples: ["stage.customer", "stage.customer --target dwh.customer_history --key id --save customer"],
    load: async () => (await import("./define.ts")).define,
  },
  {
    name: "plan",
    summary: "Show what a load would change, and write nothing",
    args: definition,
    options: [
      ...option.load,
      { flags: "--sql", meaning: "print the SQL of the plan and of its apply" },
      { ...option.out, meaning: "write every change to a .csv or .jsonl file" },
      { flags: "--exit-code", meaning: "exit with 2 if any row or column would be written" },
      ...option.csv,
    ],
    examples: ["customer", "customer --out changes.csv", "customer --source stage.customer_january --at 2024-01-31"],
    load: async () => (await import("./plan.ts")).plan,
  },
  {
    name: "apply",
    summary: "Plan a load, show it, ask, and write it",
    args: definition,
    options: [
      ...option.load,
      ...option.writing,
      { flags: "--force", meaning: "write although a guard against mass deletes or updates has tripped" },
    ],
    examples: [
      "customer",
      "customer --yes --json",
      'customer --leave-out "email IS NULL"',
      "customer --file 2024-01.csv --file 2024-02.csv --at-filename",
      "customer --file 'exports/*.csv' --at-filename",
    ],
    load: async () => (await import("./apply.ts")).apply,
  },
  {
    name: "undo",
    summary: "Reverse the latest run that wrote anything",
    args: history,
    options: [...reading, ...option.writing],
    examples: ["customer", "customer --yes"],
    load: async () => (await import("./undo.ts")).undo,
  },
  {
    name: "runs",
    summary: "List a target's runs, newest first",
    args: history,
    options: [...reading, option.limit, ...option.csv],
    examples: ["customer", "dwh.customer_history --limit 10 --json"],
    load: async () => (await import("./runs.ts")).runs,
  },
  {
    name: "timeline",
    summary: "Show one key's versions and gaps, or find a key",
    args: { ...history, "[key...]": "values in key order, or column=value; \\N is NULL" },
    options: [
      { flags: "--find <text>", meaning: "list the keys that ever had a value with this text in it" },
      ...reading,
      option.out,
      ...option.csv,
    ],
    examples: ["customer 42", "customer id=42 --out audit.csv", "customer --find Tamm"],
    load: async () => (await import("./timeline.ts")).timeline,
  },
  {
    name: "asof",
    summary: "Show the table as it was at a time",
    args: { ...history, "<time>": "in the history's time zone, unless it names one" },
    options: [
      { flags: "--where <condition>", meaning: "only these rows, as SQL" },
      ...reading,
      option.out,
      ...option.csv,
    ],
    examples: ["customer 2024-06-30", "customer '2024-06-30 12:00' --where \"tier = 'gold'\" --csv"],
    load: async () => (await import("./asof.ts")).asof,
  },
  {
    name: "diff",
    summary: "Show what changed between two times",
    args: { ...history, "<from>": "the earlier time", "<to>": "the later time" },
    options: [
      ...reading,
      { ...option.limit, meaning: "show this many of each kind (default: 20)" },
      option.out,
      ...option.csv,
    ],
    examples: ["customer 2024-01-01 2024-07-01", "customer 2024-01-01 now --out changes.csv"],
    load: async () => (await import("./diff.ts")).diff,
  },
  {
    name: "check",
    summary: "Find overlaps, bad periods and wrong flags",
    args: history,
    options: reading,
    examples: ["customer", "dwh.supplier_history --key supplier_id"],
    load: async () => (await import("./check.ts")).check,
  },
  {
    name: "ddl",
    summary: "Print the DDL of target and ledger, for a DBA",
    args: definition,
    options: [
      ...option.source,
      { flags: "--state", meaning: "print the SQL that adds and fills a state table's BIS hash columns" },
      { flags: "--grant <role>", meaning: "print the grants that let this role load the target" },
    ],
    examples: ["customer", "customer --grant scheduler"],
    load: async () => (await import("./ddl.ts")).ddl,
  },
  {
    name: "sessions",
    summary: "List past sessions on this machine, or show one",
    args: { "[id]": "the session to show" },
    options: [
      { flags: "--search <text>", meaning: "only sessions whose commands, targets or connection hold this text" },
      { ...option.limit, meaning: "list at most this many (default: 50)" },
      { flags: "--clear", meaning: "erase all sessions, prompt history and drafts" },
      ...option.csv,
    ],
    examples: ["", "12", "--search customer"],
    unrecorded: true,
    load: async () => (await import("./sessions.ts")).sessions,
  },
];
