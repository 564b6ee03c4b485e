/** The options that the form lists: those that the source has a use for, the commonest first. */
import { whenOf } from "../../src/commands/examine/suggestion.ts";
import { unfitOptions } from "../../src/definition/check-entry.ts";
import { type OptionName, type OptionValues, optionNames, sourceOptions } from "../../src/definition/options.ts";

/** Set by the question "When did these rows change?", of which a definition has one answer. */
export const timingOptions = ["updated_at", "event_time", "event_order", "at_column", "at_filename"] as const;

const mostUsed: readonly OptionName[] = [
  "target",
  ...sourceOptions,
  "key_columns",
  ...timingOptions,
  "with_delete",
  "deleted_when",
  "ignore_columns",
];

/** The option that each further group of the table starts with. */
const groupStarts: Readonly<Partial<Record<OptionName, string>>> = {
  do: "Source",
  key_columns: "Columns",
  with_delete: "Loading",
  layout: "The history table",
  rename: "Reading the source",
};

export function groupOf(name: OptionName): string | undefined {
  if (mostUsed.includes(name)) return "Most used";
  const start = optionNames.slice(0, optionNames.indexOf(name) + 1).findLast((earlier) => earlier in groupStarts);
  return start && groupStarts[start];
}

function applies(name: OptionName, values: OptionValues): boolean {
  if (values[name] !== undefined) return true;
  if (sourceOptions.includes(name)) return sourceOptions.every((other) => values[other] === undefined);
  if (name === "event_order") return whenOf(values) === "log";
  if (name === "do" || timingOptions.some((option) => option === name)) return false;
  if (name === "loop_query") return values.query !== undefined;
  if (name === "with_delete") return whenOf(values) !== "log";
  return !unfitOptions({ ...values, [name]: "" }).includes(name);
}

export function listedOptions(values: OptionValues): OptionName[] {
  return [...new Set([...mostUsed, ...optionNames])].filter((name) => applies(name, values));
}
