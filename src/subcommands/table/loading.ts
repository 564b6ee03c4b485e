import * as option from "../options.ts";
import type { OptionSpec, Subcommand } from "../subcommand.ts";

export interface LoadingFlags {
  readonly all?: boolean;
  readonly jobs?: number;
  readonly plan?: string;
  readonly sql?: boolean;
  readonly exitCode?: boolean;
  readonly skipOtherActions?: boolean;
}

const exitCode: OptionSpec = { flags: "--exit-code", meaning: "exit with 2 if any row or column would be written" };

export const loading: readonly Subcommand[] = [
  {
    name: "status",
    summary: "List the histories, and what is pending for each",
    args: { "[def...]": "only these: names, paths or patterns such as 'crm_*'" },
    options: [{ ...exitCode, meaning: "exit with 1 if any is blocked, else with 2 if any is pending" }, option.jobs],
    examples: ["", "'crm.*'", "--json --exit-code"],
    load: async () => (await import("../status.ts")).status,
  },
  {
    name: "plan",
    summary: "Show what a load would change, and write nothing",
    args: option.definitions,
    options: [
      ...option.load,
      { flags: "--sql", meaning: "print the SQL of the plan and of its apply" },
      { ...option.out, meaning: "write every change to a .csv, .xlsx or .jsonl file, or a page to a .html file" },
      option.perValue,
      exitCode,
      option.save,
      { flags: "--plan <file>", meaning: "show a saved plan, in place of a definition's" },
      ...option.several,
      ...option.csv,
    ],
    examples: [
      "customer",
      "customer --out changes.csv",
      "customer --save customer.plan",
      "'crm_*' --exit-code",
      "customer --source stage.customer_january --at 2024-01-31",
    ],
    load: async () => (await import("../plan.ts")).plan,
  },
  {
    name: "apply",
    summary: "Plan a load, show it, ask, and write it",
    args: option.definitions,
    options: [
      ...new Set([...option.load, ...option.writing]),
      ...option.several,
      { flags: "--plan <file>", meaning: "write just the changes of a saved plan, in place of a definition's" },
      { flags: "--force", meaning: "write although a guard against mass deletes or updates has tripped" },
    ],
    examples: [
      "customer",
      "customer --yes --json",
      "--plan customer.plan",
      "--all --yes --jobs 4",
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
