import { basename } from "node:path";
import { type OptionName, type OptionValues, options } from "../../src/definition/options.ts";
import {
  accent,
  bad,
  bold,
  dim,
  good,
  joined,
  type Line,
  line,
  padded,
  toned,
  warning,
} from "../../src/format/line.ts";
import { problemLines } from "../../src/format/values.ts";
import { displayKey } from "../../src/text/cell.ts";
import { counted } from "../../src/text/count.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";
import { optionText } from "./edit-option.ts";
import { type ColumnRole, columnRoles } from "./roles.ts";
import type { Facts } from "./use-facts.ts";

export const shownRoles: readonly ColumnRole[] = ["key", "data", "ignore", "inplace", "exclude"];

function keyVerdict({ values, source, duplicates, proof }: Facts): Line {
  const key = values.key_columns;
  const check = (word: string): Line => hintLine(bindings.define.checkKey, word);
  if (!source.value) return [];
  if (!key) {
    const known = source.value.key;
    if (known) return line(dim("by default "), known.columns.join(", "));
    return line(warning("none yet  "), hintLine(bindings.define.key, "marks a column  "), check("looks for one"));
  }
  const found = duplicates.value;
  const example = found?.examples[0];
  if (found && example)
    return bad(`✗ ${counted(found.duplicates, "key repeats", "keys repeat")}, such as ${displayKey(key, example)}`);
  if (found || proof) return line(good("✓ unique"), dim(proof && ` · ${proof.replace(/^unique (?=in )/, "")}`));
  return duplicates.loading ? dim("checking for duplicates…") : line(dim("not checked  "), check("checks it"));
}

/** Source, target, key, and anything wrong. */
export function headLines(facts: Facts, width: number, most: number): Line[] {
  const { values, definition, problems, writableSchema } = facts;
  const paths = definition?.source.kind === "files" ? definition.source.paths : values.file;
  const files = paths && (paths.length > 1 ? counted(paths.length, "file") : basename(paths.join()));
  const source = values.source ?? (values.query ? "a query" : files);
  const trouble = problems.flatMap((problem) => problemLines(problem, width)).slice(0, most);
  return [
    line(
      source ? bold(source) : warning("no source"),
      accent(" → "),
      values.target ? bold(values.target) : dim("no target"),
    ),
    joined(
      [line(dim("key "), bold(values.key_columns?.join(", "))), keyVerdict(facts)],
      values.key_columns ? "  " : "",
    ),
    ...trouble,
    ...(definition ? [] : [line("  ", hintLine(bindings.define.editor, "edit the YAML in your editor"))]),
    ...(writableSchema
      ? [
          line(
            "  ",
            hintLine(bindings.define.writable, `put the target in ${writableSchema}, which this role can write`),
          ),
        ]
      : []),
  ];
}

export function columnLine({ name, type }: Column, role: ColumnRole | undefined, nameWidth: number): Line {
  const word = role ? toned(columnRoles[role].tone, columnRoles[role].word) : dim("unlisted");
  const shown = role === "key" ? bold(name) : role === "exclude" ? toned("strike", dim(name)) : name;
  return line(" ", padded(role === "key" ? bold(word) : word, 11), padded(shown, nameWidth), "  ", dim(type));
}

export function optionLine(name: OptionName, values: OptionValues): Line {
  const value = values[name];
  const text = value === undefined ? dim(options[name].default) : bold(optionText(value).replace(/\s+/g, " "));
  return line(padded(name, 20), text);
}

export function roleLegend(current: ColumnRole | undefined): Line[] {
  const keys = shownRoles.map((role) => hintLine(bindings.define[role], columnRoles[role].word));
  return [
    line(dim("role  "), joined(keys, "   ")),
    dim(current ? bindings.define[current].does : "Not among data_columns, so never added to the target"),
  ];
}
