/** The options that several commands share. */
import type { LoadOptions } from "../history/index.ts";
import type { OptionSpec } from "./subcommand.ts";

function wholeNumber(text: string): number {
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

export const out: OptionSpec = {
  flags: "--out <file>",
  meaning: "write every row to a .csv, .xlsx or .jsonl file, or a page to a .html file",
};

export const perValue: OptionSpec = {
  flags: "--per-value",
  meaning: "export one row for each changed value: key, time, column, old, new",
};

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
    meaning:
      "a file to read instead (CSV, xlsx, JSON, Parquet), a pattern in quotes, or - for standard input; repeat it for several",
    parse: (text, earlier) => appended([text], earlier),
  },
  { flags: "--encoding <name>", meaning: "the encoding of text files that are not UTF-8, such as windows-1252" },
];

const note: OptionSpec = { flags: "--note <text>", meaning: "why, for the ledger; runs and the timeline show it" };

/** Each of a load's options, as the command line takes it and the preview's form reads it. */
export const loadSettings: Readonly<Record<keyof LoadOptions, OptionSpec>> = {
  at: { flags: "--at <time>", meaning: "the time that the source is the state of; it may be in the past" },
  until: { flags: "--until <end>", meaning: "how long the source holds: a time, open or next" },
  restate: {
    flags: "--restate <run>",
    meaning: "load at the time of that run, replacing what it loaded",
    parse: wholeNumber,
  },
  where: { flags: "--where <condition>", meaning: "load only these keys; SQL on key columns" },
  leaveOut: { flags: "--leave-out <condition>", meaning: "leave keys out of this run; SQL on the new values" },
  atColumn: { flags: "--at-column <column>", meaning: "replay dated snapshots: each value of the column is one load" },
  atFilename: { flags: "--at-filename", meaning: "replay files: each is a load at the date in its name" },
  runId: { flags: "--run-id <id>", meaning: "what to write to the run columns in place of the ledger's run number" },
  note,
};

export const load: readonly OptionSpec[] = [
  ...source,
  ...Object.values(loadSettings),
  { flags: "--skip-other-actions", meaning: "pass over the file's entries that are not histories" },
];

export const save: OptionSpec = {
  flags: "--save <file>",
  meaning: "keep the plan in a file, for apply --plan to write later; nothing is written now",
};

export const jobs: OptionSpec = {
  flags: "--jobs <count>",
  meaning: "work on this many definitions at a time, each on a connection of its own (default: 2)",
  parse(text) {
    if (wholeNumber(text) > 64) throw new Error("Give at most 64.");
    return Number(text);
  },
};

/** For commands that take several definitions. */
export const several: readonly OptionSpec[] = [{ flags: "--all", meaning: "every definition under histories/" }, jobs];

export const writing: readonly OptionSpec[] = [
  note,
  { flags: "-y, --yes", meaning: "do not ask: plan and write in one transaction" },
  {
    flags: "--lock-timeout <seconds>",
    meaning: "how long to wait for another run on the target (default: 60)",
    parse: seconds,
  },
];

export const reading: readonly OptionSpec[] = [target, key];

export const definition = { "<def>": "a definition: its path, or its name under histories/" };

export const definitions = { "[def...]": "definitions: paths, names under histories/, or patterns such as 'crm_*'" };

export const histories = { "[def...]": "definitions' paths, names or patterns, or history tables" };

export const history = { "<def>": "a definition's path or name, or a history table" };
