import { gridLines, indented, untitled } from "../format/grid.ts";
import { lines } from "../format/output.ts";
import type { Style } from "../format/style.ts";
import { argumentsOf } from "../subcommands/parse.ts";
import { subcommands } from "../subcommands/table.ts";
import { editorBindings } from "./editor.ts";
import { metaCommands } from "./meta-commands.ts";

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
      "Commands (\\plan --help shows one's options)",
      subcommands.map((command) => [`\\${command.name} ${argumentsOf(command)}`, command.summary]),
    ),
    ...section(
      "SQL runs at its semicolon",
      metaCommands.map(({ name, args, summary }) => [`\\${name} ${args}`, summary]),
    ),
  ]);
}
