import { flagRoles, layoutNames, roles } from "../history/index.ts";
import { type FileFormat, fileFormats } from "./file-formats.ts";

/** What a row of a file may be doubted for. */
export const doubts = ["totals", "units", "empty_key", "shortened_key", "local_time"] as const;
export type Doubt = (typeof doubts)[number];

/** The value that each kind of option has once it is read. */
export interface KindValues {
  text: string;
  sql: string;
  choice: string;
  boolean: boolean;
  percent: number;
  columns: string[];
  paths: string[];
  texts: string[];
  time: string | null;
  mapping: Record<string, string>;
  flags: Record<string, [string, string]>;
}

export interface Option {
  readonly kind: keyof KindValues;
  readonly choices?: readonly string[];
  /** The keys that a mapping may have, where they are fixed. */
  readonly keys?: readonly string[];
  readonly aliases?: readonly string[];
  readonly meaning: string;
  /** In words, for people. */
  readonly default: string;
  /** Only files of these formats use it. */
  readonly formats?: readonly FileFormat[];
}

const table = {
  do: {
    kind: "choice",
    choices: ["timeline", "history"],
    meaning: "Marks a definition among the actions of another tool",
    default: "none",
  },
  target: {
    kind: "text",
    meaning: "The history table; the first apply creates it and its schema",
    default: "given by --target",
  },
  source: { kind: "text", aliases: ["imp", "curr"], meaning: "The table or view with today's state", default: "none" },
  source_db: {
    kind: "text",
    meaning: "Another database that has the source or runs the query, written as for --db but with no password",
    default: "the target's database",
  },
  query: { kind: "sql", meaning: "One SELECT, in place of a source table", default: "none" },
  file: {
    kind: "paths",
    meaning: "A file or pattern, or a list of them, in place of a source table",
    default: "none",
  },
  key_columns: {
    kind: "columns",
    meaning: "What identifies a row",
    default: "the ledger's key, else the target's, else the source's primary key",
  },
  data_columns: {
    kind: "columns",
    meaning: "A change here opens a new version",
    default: "every source column not named elsewhere",
  },
  ignore_columns: {
    kind: "columns",
    meaning: "Never compared; stored only when a version opens for another reason",
    default: "none",
  },
  inplace_columns: {
    kind: "columns",
    meaning: "A change here overwrites the open version and opens none",
    default: "none",
  },
  exclude_columns: { kind: "columns", meaning: "Never read or stored", default: "none" },
  on_new_column: {
    kind: "choice",
    choices: ["add", "ignore", "fail"],
    meaning: "What to do with a source column that an existing target lacks",
    default: "add if the definition names it, else fail",
  },
  on_missing_column: {
    kind: "choice",
    choices: ["fail", "keep", "null"],
    meaning: "What to do with a data column that the source has lost",
    default: "fail",
  },
  updated_at: { kind: "text", meaning: "The column that says when each row last changed", default: "none" },
  event_time: { kind: "text", meaning: "The source is a log, and this column has each event's time", default: "none" },
  event_order: { kind: "columns", meaning: "Of one key's events at one time, the highest wins", default: "none" },
  deleted_when: { kind: "sql", meaning: "A condition that marks a row as a delete of its key", default: "none" },
  at_column: {
    kind: "text",
    meaning: "Replay dated snapshots: each value of this column is one load",
    default: "none",
  },
  at_filename: { kind: "boolean", meaning: "Replay files: each is a load at the time in its name", default: "false" },
  with_delete: {
    kind: "boolean",
    meaning: "Delete the keys that left the source",
    default: "true; the dbt layout must state it",
  },
  skip_if_empty: { kind: "boolean", meaning: "Do nothing when the source has no rows", default: "false" },
  error_if_empty: {
    kind: "boolean",
    meaning: "Refuse when the source has no rows; this wins over skip_if_empty",
    default: "false",
  },
  max_delete_percent: {
    kind: "percent",
    meaning: "A load that deletes a greater share of the live keys needs --force; 100 turns this off",
    default: "50",
  },
  max_update_percent: {
    kind: "percent",
    meaning: "A load that updates a greater share of the live keys needs --force; 100 turns this off",
    default: "100",
  },
  loop_query: {
    kind: "sql",
    meaning: "Runs first; query then runs once for each of its rows, and with no row the load is skipped",
    default: "none",
  },
  layout: {
    kind: "choice",
    choices: layoutNames,
    meaning: "Which technical columns the target has",
    default: "that of the existing target, else standard",
  },
  columns: {
    kind: "mapping",
    keys: roles,
    meaning: "Role to column name, overriding the layout",
    default: "the layout's names",
  },
  flags: {
    kind: "flags",
    keys: flagRoles,
    meaning: "Role to its true value and false value, for flags that are not boolean",
    default: "[Y, N]",
  },
  end_of_time: {
    kind: "time",
    meaning: "The end of an open version: null, infinity or a far day such as 9999-12-31",
    default: "the table's own habit, else the layout's",
  },
  period_end: {
    kind: "choice",
    choices: ["exclusive", "inclusive"],
    meaning: "Whether a version ends where the next one starts, or just before",
    default: "the ledger's, else the layout's",
  },
  time_zone: {
    kind: "text",
    meaning: "The zone of period columns that have none, and of every time given without one",
    default: "the ledger's, else the connection's",
  },
  ledger_schema: {
    kind: "text",
    meaning: "Where the ledger lives; set once, and found from the target after that",
    default: "the target's schema",
  },
  distribute_by: {
    kind: "text",
    meaning: "On Citus: the key column by which a new target is distributed, or none",
    default: "the source's, if it is in the key",
  },
  work_mem: { kind: "text", meaning: "The server's memory for each join and sort of a run", default: "256MB" },
  rename: {
    kind: "mapping",
    meaning: "A source's column or header to its name in the target; several may name one column",
    default: "none",
  },
  types: {
    kind: "mapping",
    meaning: "Column to SQL type, for columns that the target lacks",
    default: "the source's type; text for CSV",
  },
  duplicates: {
    kind: "choice",
    choices: ["fail", "identical", "first", "last"],
    meaning: "Which of a key's rows to keep; first and last are for files",
    default: "fail",
  },
  format: {
    kind: "choice",
    choices: fileFormats,
    formats: fileFormats,
    meaning: "The files' format",
    default: "by the name's ending, else csv",
  },
  sheet: { kind: "text", formats: ["xlsx"], meaning: "The workbook's sheet", default: "the one that names the key" },
  rows_at: {
    kind: "text",
    formats: ["json"],
    meaning: "Where the array of rows is in a JSON object, such as data.items",
    default: "the file is the array",
  },
  encoding: {
    kind: "text",
    formats: ["csv", "json", "jsonl"],
    meaning: "The encoding of text files with no byte order mark, such as windows-1252",
    default: "utf-8",
  },
  date_order: {
    kind: "choice",
    choices: ["dmy", "mdy"],
    formats: fileFormats,
    meaning: "How to read a date such as 03/04/2024 in a file",
    default: "none; an ambiguous date is refused",
  },
  decimal: {
    kind: "choice",
    choices: [",", "."],
    formats: fileFormats,
    meaning: "The decimal mark of numbers that a file holds as text",
    default: "none; an ambiguous number is refused",
  },
  null_values: {
    kind: "texts",
    formats: fileFormats,
    meaning: "Cells of a file that stand for NULL, besides the empty one",
    default: "none",
  },
  ragged_rows: {
    kind: "choice",
    choices: ["fail", "pad", "skip"],
    formats: ["csv", "xlsx"],
    meaning: "What to do with a row that does not fit the header",
    default: "fail",
  },
  doubtful_rows: {
    kind: "mapping",
    keys: doubts,
    formats: fileFormats,
    meaning: "A doubt about a file's rows to what is done with them: fail, skip or load",
    default: "fail",
  },
  quoted_empty: {
    kind: "choice",
    choices: ["null", "text"],
    formats: ["csv"],
    meaning: 'What "" is in a text column of a CSV file',
    default: "null; must be stated for a file that looks like an export of yore's",
  },
  formula_guard: {
    kind: "choice",
    choices: ["strip", "keep"],
    formats: ["csv"],
    meaning: "What to do with the ' that an export puts before text such as +49 30",
    default: "keep; must be stated for a file that looks like an export of yore's",
  },
} as const satisfies Record<string, Option>;

export type OptionName = keyof typeof table;

type ValueOf<O extends Option> = O extends { choices: readonly (infer Choice)[] } ? Choice : KindValues[O["kind"]];
export type OptionValues = { [Name in OptionName]?: ValueOf<(typeof table)[Name]> };

/** The one table of options. It feeds checking, the Define form, the manual and the JSON Schema. */
export const options: Readonly<Record<OptionName, Option>> = table;
export const optionNames = Object.keys(table) as OptionName[];

/** A definition has exactly one of these. */
export const sourceOptions: readonly OptionName[] = ["source", "query", "file"];

/** The option that a name or alias stands for. */
export function optionNamed(spelling: string): OptionName | undefined {
  return optionNames.find((name) => name === spelling || options[name].aliases?.includes(spelling));
}
