import { basename } from "node:path";
import { whenOf } from "../../src/commands/examine/suggestion.ts";
import { type OptionName, type OptionValues, options } from "../../src/definition/options.ts";
import { advisedOptions } from "../../src/format/advised-options.ts";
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
import { shortType } from "../../src/format/values.ts";
import { displayKey } from "../../src/text/cell.ts";
import { counted } from "../../src/text/count.ts";
import { sqlTokens } from "../../src/text/sql-tokens.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import { problemBrief } from "../draw/problems.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";
import { answers, timeColumn } from "./ask-when.ts";
import { optionText } from "./edit-option.ts";
import { type ColumnRole, columnRoles } from "./roles.ts";
import { type Facts, isTaken } from "./use-facts.ts";

export const shownRoles: readonly ColumnRole[] = ["key", "data", "ignore", "inplace", "exclude"];

function keyVerdict({ values, source, findings, duplicates, proof, isForReading }: Facts): Line {
  const key = values.key_columns;
  const check = (word: string): Line => hintLine(bindings.define.checkKey, word);
  if (!source.value || isForReading) return [];
  if (findings.loading && !duplicates.value) return dim(key ? "checking for duplicates…" : "looking for one…");
  if (!key) {
    const known = findings.value?.key;
    if (known) return line(dim("by default "), known.columns.join(", "));
    return line(warning("none yet  "), hintLine(bindings.define.key, "marks a column  "), check("looks for one"));
  }
  const found = duplicates.value;
  const example = found?.examples[0];
  if (found && example)
    return bad(`✗ ${counted(found.duplicates, "key repeats", "keys repeat")}, such as ${displayKey(key, example)}`);
  const basis = proof ?? (values.event_time || values.at_column ? "at each time" : undefined);
  if (found || proof) return line(good("✓ unique"), dim(basis && ` · ${basis.replace(/^unique (?=in |at )/, "")}`));
  return duplicates.loading ? dim("checking for duplicates…") : line(dim("not checked  "), check("checks it"));
}

function whenLine({ values, definition, suggestions, isForReading }: Facts): Line[] {
  if (isForReading)
    return [line(dim("It can be read as it is.  "), hintLine(bindings.define.source, "chooses a source"))];
  if (!definition) return [];
  const column = timeColumn(values);
  const open = suggestions.filter((one) => !isTaken(one, values)).length;
  const offer =
    open > 0 ? warning(`${counted(open, "suggestion")} to look at`) : dim(`${suggestions.length} suggested`);
  const parts = [
    line(
      dim("changed "),
      answers[whenOf(values)].words.replace(/^a |^dated /, "as $&"),
      column && dim(" · "),
      bold(column),
    ),
    ...(suggestions.length > 0 ? [line(hintLine(bindings.define.suggestions, ""), offer)] : []),
  ];
  return [joined(parts, "   ")];
}

/** What a column is where it is not a value of the row: its time, its order, a delete mark, or part of an adopted history. */
export function partOf({ name }: Column, { values, isForReading }: Facts): string | undefined {
  const is = (typed: string | undefined): boolean => typed?.toLowerCase() === name.toLowerCase();
  if (is(timeColumn(values))) return "time";
  if (values.event_order?.some(is)) return "order";
  const words = sqlTokens(values.deleted_when ?? "").map(({ text }) => text.replace(/^"|"$/g, ""));
  if (words.some(is) && !values.key_columns?.some(is)) return "deletes";
  const named = { valid_from: "valid_from", valid_to: "valid_to", ...values.columns };
  return isForReading ? Object.entries(named).find(([, column]) => is(column))?.[0] : undefined;
}

/** Source, target, key, time, and anything wrong. */
export function headLines(facts: Facts, width: number, most: number): Line[] {
  const { values, definition, problems, writableSchema } = facts;
  const paths = definition?.source.kind === "files" ? definition.source.paths : values.file;
  const files = paths && (paths.length > 1 ? counted(paths.length, "file") : basename(paths.join()));
  const source = values.source ?? (values.query ? "a query" : files);
  const trouble = problems
    .slice(0, 2)
    .flatMap((problem, _, { length }) => problemBrief(problem, width, Math.max(1, Math.floor(most / length))));
  const advised = definition ? advisedOptions(problems) : [];
  return [
    line(
      source ? bold(source) : (facts.isForReading ? dim : warning)("no source"),
      values.source_db && dim(" in another database"),
      accent(" → "),
      values.target ? bold(values.target) : dim("no target"),
    ),
    ...(definition || values.key_columns
      ? [
          joined(
            [line(dim("key "), bold(values.key_columns?.join(", "))), keyVerdict(facts)],
            values.key_columns ? "  " : "",
          ),
        ]
      : []),
    ...whenLine(facts),
    ...trouble,
    ...(advised.length > 0 ? [line("  ", hintLine(bindings.define.suggestions, `set ${advised.join(" or ")}`))] : []),
    ...(definition || facts.isForReading
      ? []
      : [line("  ", hintLine(bindings.define.editor, "edit the YAML in your editor"))]),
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

export function columnLine(
  { name, type }: Column,
  role: ColumnRole | undefined,
  nameWidth: number,
  part?: string,
): Line {
  const word = part ? accent(part) : role ? toned(columnRoles[role].tone, columnRoles[role].word) : dim("unlisted");
  const shown = role === "key" ? bold(name) : role === "exclude" ? toned("strike", dim(name)) : name;
  return line(
    " ",
    padded(role === "key" ? bold(word) : word, 11),
    padded(shown, nameWidth),
    "  ",
    dim(shortType(type)),
  );
}

export function optionLine(name: OptionName, values: OptionValues): Line {
  const value = values[name];
  const text = value === undefined ? dim(options[name].default) : bold(optionText(value).replace(/\s+/g, " "));
  return line(padded(name, 20), text);
}

const partMeanings: Readonly<Record<string, string>> = {
  time: "Time: says when the row changed",
  order: "Order: says which of a key's events at one time came last",
  deletes: "Deletes: deleted_when reads it",
};

/** With `part`, the column is no value of the row, whatever its role. */
export function roleLegend(current: ColumnRole | undefined, part?: string): Line[] {
  const keys = shownRoles.map((role) => hintLine(bindings.define[role], columnRoles[role].word));
  const ofRole = current ? bindings.define[current].does : "Not among data_columns, so never added to the target";
  return [
    line(dim("role  "), joined(keys, "   ")),
    dim(part ? (partMeanings[part] ?? `The history's ${part}`) : ofRole),
  ];
}
