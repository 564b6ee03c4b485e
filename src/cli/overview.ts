import { lines } from "../format/output.ts";
import type { Style } from "../format/style.ts";
import { argumentsOf } from "../subcommands/parse.ts";
import { shellCommands } from "./command-table.ts";

/** `yore --help` */
export function overview({ bold, cyan }: Style): string {
  const entry = (typed: string, does: string): string => `  ${cyan(typed.padEnd(25))}${does}`;
  return lines([
    "yore keeps the history of PostgreSQL tables.",
    "",
    `${bold("Usage:")} yore [command] [options]`,
    "",
    bold("Commands:"),
    entry("(none)", "Open the full-screen workbench"),
    ...shellCommands.map((command) => entry(`${command.name} ${argumentsOf(command)}`, command.summary)),
    "",
    bold("Options:"),
    entry("--db <connection>", "A URL, key=value text or demo; otherwise"),
    entry("", "DATABASE_URL, then the PG* variables"),
    entry("--json", "Print results and errors as JSON"),
    entry("-h, --help", "After a command: its options and examples"),
    entry("-V, --version", "Print the version"),
    "",
    bold("Examples:"),
    "  yore demo",
    "  yore define stage.customer --save --db postgres://analyst@localhost/dwh",
    "  yore status",
    "  yore plan customer",
    "  yore apply customer --yes",
    "  yore timeline customer 42",
    "",
    "Exit codes: 0 done or skipped, 1 refused or failed, 2 changes (with --exit-code).",
  ]);
}
