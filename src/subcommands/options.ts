/** The options that several commands share. */
import type { OptionSpec } from "./subcommand.ts";

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new Error("Give a whole number, from 1 up.");
  return Number(text);
}

function seconds(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text)) throw new Error("Give a number of seconds, such as 30.");
  return Number(text);
}

export function appended(values: readonly string[], earlier: unknown): string[] {
  return [...((earlier as string[] | undefined) ?? []), ...values];
}

export const db: OptionSpec = {
  flags: "--db <connection>",
  meaning: "a URL, key=value text or demo; otherwise DATABASE_URL, then the PG* variables",
};

export const json: OptionSpec = { flags: "--json", meaning: "print results and errors as JSON, one object a line" };

export const csv: readonly OptionSpec[] = [
  { flags: "--csv", meaning: "print rows as CSV" },
  { flags: "--raw", meaning: "CSV with exact values: no ' before text that a spreadsheet would run as a formula" },
];

export const out: OptionSpec = { flags: "--out <file>", meaning: "write every row to a .csv or .jsonl file" };

export const target: OptionSpec = {
  flags: "--target <table>",
  meaning: "the history table, in place of the definition's",
};

export const key: OptionSpec = {
  flags: "--key <columns>",
  meaning: "the key columns, with commas between, where neither the ledger nor an index tells them",
  parse: (text, earlier) =>
    appended(
      text.split(",").map((name) => name.trim()),
      earlier,
    ),
};

export const limit: OptionSpec = { flags: "--limit <count>", meaning: "list at most this many", parse: wholeNumber };

export const source: readonly OptionSpec[] = [
  target,
  { flags: "--source <table>", meaning: "the table or view to read, in place of the definition's source" },
  {
    flags: "--file <path>",
    meaning: "a CSV file to read instead, or a pattern in quotes; repeat it for several",
    parse: (text, earlier) => appended([text], earlier),
  },
];

export const load: readonly OptionSpec[] = [
  ...source,
  { flags: "--at <time>", meaning: "the time that the source is the state of; it may be in the past" },
  { flags: "--until <end>", meaning: "how long the source holds: a time, open or next" },
  { flags: "--restate <run>", meaning: "load at the time of that run, replacing what it loaded", parse: wholeNumber },
  { flags: "--where <condition>", meaning: "load only these keys; SQL on key columns" },
  { flags: "--leave-out <condition>", meaning: "leave keys out of this run; SQL on the new values" },
  { flags: "--at-column <column>", meaning: "replay dated snapshots: each value of the column is one load" },
  { flags: "--at-filename", meaning: "replay files: each is a load at the date in its name" },
  { flags: "--run-id <id>", meaning: "what to write to the run columns in place of the ledger's run number" },
  { flags: "--skip-other-actions", meaning: "pass over the file's entries that are not histories" },
];

export const writing: readonly OptionSpec[] = [
  { flags: "--note <text>", meaning: "why, for the ledger; runs and the timeline show it" },
  { flags: "-y, --yes", meaning: "do not ask: plan and write in one transaction" },
  {
    flags: "--lock-timeout <seconds>",
    meaning: "how long to wait for another run on the target (default: 60)",
    parse: seconds,
  },
];

export const reading: readonly OptionSpec[] = [target, key];

export const definition = { "<def>": "a definition: its path, or its name under ./histories" };

export const history = { "<def>": "a definition's path or name, or a history table" };
