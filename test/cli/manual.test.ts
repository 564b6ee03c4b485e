// docs/commands.md is made here. After a change to a command, run this file with --update.

import { expect, test } from "vitest";
import { sharedOptions, shellCommands } from "../../src/cli/command-table.ts";
import { overview } from "../../src/cli/overview.ts";
import { readRequest } from "../../src/cli/request.ts";
import { plain } from "../../src/format/style.ts";
import { editorBindings } from "../../src/repl/editor.ts";
import { replHelp } from "../../src/repl/help.ts";
import { metaCommands } from "../../src/repl/meta-commands.ts";
import { argumentsOf } from "../../src/subcommands/parse.ts";
import type { OptionSpec, Syntax } from "../../src/subcommands/subcommand.ts";
import { splitWords } from "../../src/text/words.ts";
import { expectPage, readPage, table } from "../support/manual.ts";

const code = (text: string) => `\`${text.trim()}\``;
const prose = (text: string) => text.replace(/[*\\]/g, "\\$&");
const optionRows = (options: readonly OptionSpec[]) =>
  options.map(({ flags, meaning }) => [code(flags), prose(meaning)]);

const idOf = ({ flags, meaning }: OptionSpec) => `${flags} ${meaning}`;

/** What several commands take in one sense is explained once. */
const allOptions = shellCommands.flatMap(({ options }) => options);
const isCommon = (option: OptionSpec) => allOptions.filter((other) => idOf(other) === idOf(option)).length >= 3;
const commonOptions = [...new Map(allOptions.filter(isCommon).map((option) => [idOf(option), option])).values()];

function section({ name, summary, args, options, examples }: Syntax) {
  const own = optionRows(options.filter((option) => !isCommon(option)));
  const rows = [...Object.entries(args).map(([arg, meaning]) => [code(arg), prose(meaning)]), ...own];
  const common = options.filter(isCommon).map(({ flags }) => code(/--[\w-]+/.exec(flags)[0]));
  const parts = [
    `${summary}.`,
    rows.length > 0 && table(["Takes", "Meaning"], rows),
    common.length > 0 && `[Common options](#common-options): ${common.join(", ")}.`,
  ];
  const shown = examples.map((example) => `yore ${name} ${example}`.trim()).join("\n");
  return `### ${name}\n\n${parts.filter(Boolean).join("\n\n")}\n\n\`\`\`sh\n${shown}\n\`\`\``;
}

const page = `# Commands

\`yore\` alone opens the workbench, whose keys are in [keys.md](keys.md). Every other command runs from a shell, and all
but \`demo\` and \`repl\` also run in [the REPL](#the-repl) with a backslash: \`yore plan customer\` is \`\\plan customer\`.

${table(
  ["Command", "Does"],
  shellCommands.map((command) => [
    `[${code(`${command.name} ${argumentsOf(command)}`)}](#${command.name})`,
    command.summary,
  ]),
)}

## Common options

Every command takes \`--help\`, and these:

${table(["Option", "Meaning"], optionRows(sharedOptions))}

The [reference](#reference) says which commands take these:

${table(["Option", "Meaning"], optionRows(commonOptions))}

## Output

Results go to standard output; progress, notices and errors go to standard error. Exit codes and JSON are in
[scheduler.md](scheduler.md), and \`--csv\` and \`--out\` in [exports.md](exports.md).

On a terminal, text is coloured unless \`NO_COLOR\` is set, and long values are cut to fit. NULL shows as \`NULL\`, empty
text as \`''\`, and text is quoted where it reads \`NULL\` or has outer spaces. Control characters show as symbols, such as \`␛\`.

## Reference

${shellCommands.map(section).join("\n\n")}

## The REPL

Press \`:\` in the workbench, or run \`yore repl\`. SQL may span lines, and runs at its semicolon. A command runs to the
end of its line; quote its words as in a shell, but a backslash is an ordinary character. Pasted text waits for Enter.

The server keeps the REPL's SQL read-only until \`\\write on\`. Commands that write, such as \`\\apply\`, do not need that,
since they ask first; they refuse while a transaction is open.

${table(
  ["Prompt", "Means"],
  [
    ["`dwh>`", "read-only, on the database dwh"],
    ["`dwh [write]>`", "SQL can write"],
    ["`dwh *tx>`", "a transaction is open"],
    ["`dwh !tx>`", "the transaction has failed, and needs ROLLBACK"],
  ],
)}

${table(
  ["Command", "Does"],
  metaCommands.map(({ name, args, summary }) => [code(`\\${name} ${args}`), summary]),
)}

${table(
  ["Keys", "Do"],
  editorBindings.map(({ keys, does }) => [keys.map(code).join(" "), does]),
)}

A terminal is shown the first 1,000 rows of a result. With its input piped, \`yore repl\` runs a script instead: it prints
every row, stops at the first error with its line and exit code 1, and rolls back a transaction that is left open. A
script is UTF-8.

While no transaction is open, \`\\d\`, \`\\dt\`, \`\\describe\`, \`\\tables\` and Tab completion follow the REPL's own
\`search_path\`, role and temporary tables. The other commands have connections of their own, so a definition means the
same as in cron. COPY cannot use STDIN or STDOUT, and psql's variables are not there.
[exports.md](exports.md) has \`\\copy\`, \`\\o\` and \`\\export\`.
`;

test("the manual's page of commands is the one that the tables give", async () => {
  await expectPage("commands.md", page);
});

test("the shell's and the REPL's help fit 80 columns, and list the commands by job", () => {
  for (const help of [overview(plain), replHelp(plain)]) {
    expect(help.split("\n").filter(({ length }) => length > 79)).toEqual([]);
    expect(help).toMatch(/^Define.*define.*^Load.*apply.*^Ask.*trend.*^Mend.*repair/ms);
  }
});

test("every command line in the help and on the scheduler's page is accepted", () => {
  const text = page + readPage("scheduler.md");
  const lines = [...text.matchAll(/^yore ([^<>|#\n]*)/gm)].map(([, line]) => splitWords(line));
  expect(lines.length).toBeGreaterThan(shellCommands.length);
  for (const words of lines)
    expect(readRequest(words, { width: 80, style: plain })).toHaveProperty("command.name", words[0]);
});
