import { accent, dim, type Line, line, wrapped } from "../../src/format/line.ts";
import { printableLines } from "../../src/text/cell.ts";

export function yamlLines(yaml: string, width: number): Line[] {
  return printableLines(yaml.trimEnd())
    .split("\n")
    .flatMap((text) => {
      const [, indent, name, rest] = /^(\s*(?:- )?)(?:([\w-]+:)(?= |$))?(.*)$/.exec(text) ?? [];
      return wrapped(text.trimStart().startsWith("#") ? dim(text) : line(indent, accent(name), rest), width);
    });
}
