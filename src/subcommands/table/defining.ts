import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface DefiningFlags {
  readonly save?: string | true;
  readonly fromDbt?: string;
  readonly views?: boolean;
  readonly state?: boolean;
  readonly grant?: string;
  readonly option?: readonly string[];
  readonly adopt?: boolean;
  readonly sourceDb?: string;
  readonly encoding?: string;
  readonly sheet?: string;
  readonly rowsAt?: string;
  readonly updatedAt?: string;
  readonly eventTime?: string;
  readonly eventOrder?: readonly string[];
}

export const defining: readonly Subcommand[] = [
  {
    name: "tables",
    summary: "List tables and views, and mark the histories",
    args: { "[pattern]": "a name or schema.name, where * and ? are wildcards, as in psql" },
    options: option.csv,
    examples: ["", "'stage.*'"],
    load: async () => (await import("../catalog.ts")).tables,
  },
  {
    name: "describe",
    summary: "Show a table's columns, keys and indexes",
    args: { "<table>": "a table or view" },
    options: option.csv,
    examples: ["stage.customer"],
    load: async () => (await import("../catalog.ts")).describe,
  },
  {
    name: "define",
    summary: "Print or save definitions, with verified keys",
    args: {
      "[source...]":
        "a table, view, query or files; a pattern of tables, for one each; or a history table, for its own",
    },
    options: [
      { ...option.target, meaning: "the history table, else one is suggested; for many, * stands for each name" },
      { ...option.key, meaning: "the key columns, with commas between; without it, a key is suggested" },
      { flags: "--save [name]", meaning: "save it under histories/, or at a path; for many, in that folder" },
      { flags: "--force", meaning: "let --save replace one file" },
      { flags: "--from-dbt <manifest>", meaning: "a definition for each snapshot in dbt's target/manifest.json" },
      { flags: "--adopt", meaning: "the table is itself a history, although it looks like a source" },
      { flags: "--updated-at <column>", meaning: "the column that says when each row last changed" },
      { flags: "--event-time <column>", meaning: "the source is a log, with each event's time in this column" },
      { ...option.key, flags: "--event-order <columns>", meaning: "what orders a key's events at one time" },
      { flags: "--at-column <column>", meaning: "the source holds snapshots, dated by this column" },
      { flags: "--source-db <connection>", meaning: "the other database that has the source, with no password" },
      { flags: "--encoding <name>", meaning: "the files' encoding, such as windows-1252; it is not saved" },
      { flags: "--sheet <name>", meaning: "the workbook's sheet" },
      { flags: "--rows-at <path>", meaning: "where the array of rows is in a JSON object" },
      {
        flags: "--option <name=value>",
        meaning: "any other option of the definition, such as ragged_rows=skip; repeat it for several",
        parse: (text, earlier) => option.appended([text], earlier),
      },
    ],
    examples: [
      "stage.customer",
      "stage.customer --target dwh.customer_history --key id --save customer",
      "'crm.*' --save",
      "'exports/stock-*.csv' --save",
      "--from-dbt target/manifest.json --save",
      "dwh.customer_history",
    ],
    load: async () => (await import("../define.ts")).define,
  },
  {
    name: "ddl",
    summary: "Print SQL for the target, its grants or its views",
    args: option.definition,
    options: [
      ...option.source,
      { flags: "--state", meaning: "print the SQL that adds and fills a state table's BIS hash columns" },
      { flags: "--views", meaning: "print a view of the current rows, and a function for point-in-time joins" },
      { flags: "--grant <role>", meaning: "print the grants that let this role load the target" },
    ],
    examples: ["customer", "customer --grant scheduler", "customer --views"],
    load: async () => (await import("../ddl.ts")).ddl,
  },
];
