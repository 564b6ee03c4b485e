import { Refusal } from "../refusal.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { type Entry, nodeOf } from "./entries.ts";
import { sourceOptions } from "./options.ts";
import type { YamlFile } from "./yaml-file.ts";

/** No column can be in both. Ignored and in-place columns may stand in data_columns, which they are taken out of. */
const exclusiveLists = [
  ["key_columns", "ignore_columns"],
  ["key_columns", "inplace_columns"],
  ["key_columns", "exclude_columns"],
  ["data_columns", "exclude_columns"],
  ["ignore_columns", "inplace_columns"],
  ["ignore_columns", "exclude_columns"],
  ["inplace_columns", "exclude_columns"],
] as const;

/** Complains of options that are well-formed, but cannot be meant. */
export function checkEntry(file: YamlFile, entry: Entry): void {
  const { values, stated } = entry;
  const complain = (option: string, value: string | undefined, cause: string, fix: string): void =>
    file.complain(nodeOf(file, entry, option, value), "bad_option", cause, fix);

  const [source, second] = sourceOptions.filter((name) => stated.has(name));
  if (second) complain(second, undefined, `A definition cannot have both ${source} and ${second}.`, "Remove one.");

  for (const [first, other] of exclusiveLists) {
    const listed = new Set(values[first]);
    for (const column of values[other]?.filter((name) => listed.has(name)) ?? []) {
      complain(other, column, `${column} is in both ${first} and ${other}.`, "Take it out of one of them.");
    }
  }

  const roleColumns = Object.values(values.columns ?? {});
  for (const column of roleColumns.filter((name, index) => roleColumns.indexOf(name) < index)) {
    complain("columns", column, `${column} is given two roles.`, "Give each role a column of its own.");
  }

  for (const option of ["target", "source", "ledger_schema"] as const) {
    const typed = values[option];
    // A name with a placeholder is only known once the target is.
    if (typed === undefined || (option === "source" && typed.includes("{{"))) continue;
    try {
      if (parseTableName(typed).schema === undefined || option !== "ledger_schema") continue;
      complain(option, undefined, `${typed} is not a schema's name.`, "Give the schema alone.");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      for (const { code, cause, fix } of error.problems) file.complain(nodeOf(file, entry, option), code, cause, fix);
    }
  }

  if (values.end_of_time && !isFarOff(values.end_of_time)) {
    const cause = `end_of_time must lie far in the future, which ${values.end_of_time} does not.`;
    complain("end_of_time", undefined, cause, "Use null, infinity or a day such as 9999-12-31.");
  }

  if (values.encoding && !isEncoding(values.encoding)) {
    const fix = "Use a name such as utf-8, windows-1252, utf-16le or shift_jis.";
    complain("encoding", undefined, `There is no encoding ${values.encoding}.`, fix);
  }
}

function isFarOff(time: string): boolean {
  return /^\+?infinity$/i.test(time) || Number(/\d{4}/.exec(time)?.[0]) > new Date().getFullYear() + 1;
}

function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}
