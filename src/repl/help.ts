import { gridLines, indented, untitled } from "../format/grid.ts";
import { lines } from "../format/output.ts";
import type { Style } from "../format/style.ts";
import { argumentsOf } from "../subcommands/parse.ts";
import { jobs } from "../subcommands/table.ts";
import { editorBindings } from "./editor.ts";
import { metaCommands } from "./meta-commands.ts";

/** The commands come last, since the end is what stays on the screen. */
export function replHelp(style: Style): string {
  const section = (title: string, entries: readonly (readonly [string, string])[]): string[] => {
    const rows = entries.map(([typed, does]) => [{ text: typed, paint: style.cyan }, does]);
    return [
      style.bold(title),
      ...indented(gridLines([untitled, untitled], rows, { style, width: Number.POSITIVE_INFINITY })),
    ];
  };
  return lines([
    ...section(
      "Keys",
      editorBindings.map(({ keys, does }) => [keys.slice(0, 2).join(" "), does]),
    ),
    ...section(
      "SQL runs at its semicolon",
      metaCommands.map(({ name, args, summary }) => [`\\${name} ${args}`, summary]),
    ),
    ...Object.entries(jobs).flatMap(([job, commands]) =>
      section(
        job,
        commands.map((command) => [`\\${command.name} ${argumentsOf(command)}`.padEnd(25), command.summary]),
      ),
    ),
    "\\? plan shows one command's options and examples.",
  ]);
}
