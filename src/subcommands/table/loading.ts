import * as option from "../options.ts";
import type { Subcommand } from "../subcommand.ts";

export interface LoadingFlags {
  readonly sql?: boolean;
  readonly exitCode?: boolean;
  readonly skipOtherActions?: boolean;
}

export const loading: readonly Subcommand[] = [
  {
    name: "plan",
    summary: "Show what a load would change, and write nothing",
    args: option.definition,
    options: [
      ...option.load,
      { flags: "--sql", meaning: "print the SQL of the plan and of its apply" },
      { ...option.out, meaning: "write every change to a .csv or .jsonl file" },
      { flags: "--exit-code", meaning: "exit with 2 if any row or column would be written" },
      ...option.csv,
    ],
    examples: ["customer", "customer --out changes.csv", "customer --source stage.customer_january --at 2024-01-31"],
    load: async () => (await import("../plan.ts")).plan,
  },
  {
    name: "apply",
    summary: "Plan a load, show it, ask, and write it",
    args: option.definition,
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
    load: async () => (await import("../apply.ts")).apply,
  },
  {
    name: "runs",
    summary: "List a target's runs, newest first",
    args: option.history,
    options: [...option.reading, option.limit, ...option.csv],
    examples: ["customer", "dwh.customer_history --limit 10 --json"],
    load: async () => (await import("../runs.ts")).runs,
  },
];
