import * as option from "../subcommands/options.ts";
import type { OptionSpec, Subcommand, Syntax } from "../subcommands/subcommand.ts";
import { jobs } from "../subcommands/table.ts";

export const sharedOptions: readonly OptionSpec[] = [option.db, option.json];

/** On a terminal it opens the workbench instead of running its handler. */
export const demoCommand: Subcommand = {
  name: "demo",
  summary: "Open the workbench on a practice warehouse",
  args: {},
  options: [
    { flags: "--reset", meaning: "throw away the practice data and make it anew" },
    { flags: "--next-day", meaning: "move the practice sources on by a day, and open nothing" },
  ],
  examples: ["", "--reset", "--next-day"],
  load: async () => (await import("./demo.ts")).demo,
};

const replCommand: Syntax = {
  name: "repl",
  summary: "Type SQL and commands, or pipe in a script",
  args: {},
  options: option.csv,
  examples: ["", "--db demo", "--csv < report.sql"],
};

/** The REPL's commands, and the two that only a shell has. */
export const shellJobs: Readonly<Record<string, readonly (Subcommand | Syntax)[]>> = {
  ...jobs,
  More: [demoCommand, replCommand, ...jobs.More],
};

export const shellCommands: readonly (Subcommand | Syntax)[] = Object.values(shellJobs).flat();
