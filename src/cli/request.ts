import packageJson from "../../package.json" with { type: "json" };
import { jsonLine } from "../format/json-lines.ts";
import type { Page } from "../format/output.ts";
import { type Dialect, type Parsed, parseArguments, usageRefusal } from "../subcommands/parse.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import { suggestNearest } from "../text/nearest.ts";
import { sharedOptions, shellCommands } from "./command-table.ts";
import { overview } from "./overview.ts";

/** What the command line asks for. No command means the workbench. */
export type Request =
  | { readonly text: string }
  | {
      readonly command?: (typeof shellCommands)[number];
      readonly args: readonly string[];
      readonly flags: Flags;
      /** As typed, but with the command's name first. */
      readonly words: readonly string[];
    };

const workbench = { name: "", summary: "", args: {}, options: [], examples: [] };

export function readRequest(argv: readonly string[], { width, style }: Page): Request {
  // The shared options may come before the command.
  const at = argv.findIndex((word, index) => !word.startsWith("-") && argv[index - 1] !== "--db");
  const [name, words] = [argv[at], argv.filter((_, index) => index !== at)];
  if (name === "help") return readRequest([...words, "--help"], { width, style });
  if (name === undefined && (words.includes("--version") || words.includes("-V"))) {
    const { version } = packageJson;
    return { text: words.includes("--json") ? jsonLine({ version }) : `${version}\n` };
  }
  const command = shellCommands.find((each) => each.name === name);
  if (name !== undefined && !command) {
    const nearest = suggestNearest(
      name,
      shellCommands.map((each) => each.name),
    );
    const fix = /[=:]/.test(name) ? "A connection goes after --db." : `${nearest} yore --help lists them all.`;
    throw usageRefusal(`There is no command ${name}.`, fix);
  }
  const dialect: Dialect = { prefix: command ? "yore " : "yore", shared: sharedOptions, width };
  const parsed: Parsed = parseArguments(command ?? workbench, words, dialect);
  if ("help" in parsed) return { text: command ? parsed.help : overview(style) };
  return { command, ...parsed, words: name === undefined ? words : [name, ...words] };
}
