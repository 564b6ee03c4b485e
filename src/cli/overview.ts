import { lines } from "../format/output.ts";
import type { Style } from "../format/style.ts";
import { argumentsOf } from "../subcommands/parse.ts";
import { shellJobs } from "./command-table.ts";

/** `yore --help` */
export function overview({ bold, cyan }: Style): string {
  const entry = (typed: string, does: string): string => `  ${cyan(typed.padEnd(26))}${does}`;
  return lines([
    "yore keeps the history of PostgreSQL tables.",
    "",
    `${bold("Usage:")} yore [command] [options]`,
    "With no command, it opens the workbench. yore demo needs no database.",
    "",
    ...Object.entries(shellJobs).flatMap(([job, commands]) => [
      bold(`${job}:`),
      ...commands.map((command) => entry(`${command.name} ${argumentsOf(command)}`, command.summary)),
      "",
    ]),
    bold("Options:"),
    entry("--db <connection>", "A URL, key=value text or demo; otherwise"),
    entry("", "DATABASE_URL, then the PG* variables"),
    entry("--json", "Print results and errors as JSON"),
    entry("-h, --help", "After a command: its options and examples"),
    entry("-V, --version", "Print the version"),
    "",
    bold("Examples:"),
    "  yore define 'crm.*' --save --db postgres://analyst@localhost/dwh",
    "  yore status",
    "  yore plan customer",
    "  yore apply customer --yes",
    "  yore timeline customer 42",
    "  yore trend customer --by tier --out tiers.html",
    "",
    "Exit codes: 0 done or skipped, 1 refused or failed, 2 changes (--exit-code).",
  ]);
}
