import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { capitalised } from "../format/style.ts";
import { Refusal } from "../refusal.ts";
import type { Flags, OptionSpec, Syntax } from "./subcommand.ts";

/** How commands are typed: `yore plan` in a shell, `\plan` in a REPL. */
export interface Dialect {
  readonly prefix: string;
  /** The options that every command takes. */
  readonly shared: readonly OptionSpec[];
  readonly width: number;
}

export type Parsed = { readonly help: string } | { readonly args: readonly string[]; readonly flags: Flags };

export function usageRefusal(cause: string, fix: string): Refusal {
  return new Refusal({ code: "usage", cause, fix });
}

export const severalFiles = "Give each file its own --file, or put the pattern in quotes: --file 'exports/*.csv'.";

/** `<def> [key...]` */
export function argumentsOf(subcommand: Syntax): string {
  return Object.keys(subcommand.args).join(" ");
}

function optionFor({ flags, meaning, parse }: OptionSpec): Option {
  const option = new Option(flags, meaning);
  if (option.name() === "json") option.conflicts(["csv", "raw"]);
  if (!parse) return option;
  return option.argParser((text: string, earlier: unknown) => {
    try {
      return parse(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  });
}

export function parseArguments(subcommand: Syntax, words: readonly string[], dialect: Dialect): Parsed {
  const name = dialect.prefix + subcommand.name;
  const examples = subcommand.examples.map((example) => `  ${name} ${example}`.trimEnd());
  let help = "";
  const command = new Command(name)
    .description(`${subcommand.summary}.`)
    .helpOption("-h, --help", "show this help")
    .addHelpText("after", `\nExamples:\n${examples.join("\n")}`)
    .exitOverride()
    .configureOutput({
      writeOut(text) {
        help += text;
      },
      writeErr() {},
      getOutHelpWidth: () => Math.min(dialect.width, 100) - 1,
    });
  for (const [argument, meaning] of Object.entries(subcommand.args)) command.argument(argument, meaning);
  for (const spec of [...subcommand.options, ...dialect.shared]) command.addOption(optionFor(spec));
  try {
    command.parse(words, { from: "user" });
    return { args: command.args, flags: command.opts() };
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { help };
    const [message = "", hint = ""] = error.message.replace(/^error: /, "").split("\n");
    const cause = capitalised(message.replace(/\.?$/, "."));
    const usage = `Usage: ${`${name} ${argumentsOf(subcommand)}`.trim()}; see ${name} --help.`;
    if (error.code === "commander.excessArguments" && command.opts().file) throw usageRefusal(cause, severalFiles);
    throw usageRefusal(cause, hint.replace(/^\((.*)\)$/, "$1") || usage);
  }
}
