import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface DefiningFlags {
  readonly save?: string | true;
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
    summary: "Print or save a definition, with a verified key",
    args: { "<source>": "the table, view, query or CSV file to keep the history of" },
    options: [
      { ...option.target, meaning: "the history table; without it, one is suggested" },
      { ...option.key, meaning: "the key columns, with commas between; without it, a key is suggested" },
      { flags: "--save [name]", meaning: "save it under ./histories, or at a path; named after the source by default" },
      { flags: "--force", meaning: "let --save replace a file" },
    ],
    examples: ["stage.customer", "stage.customer --target dwh.customer_history --key id --save customer"],
    load: async () => (await import("../define.ts")).define,
  },
];
