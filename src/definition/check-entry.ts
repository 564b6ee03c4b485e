import type { Node } from "yaml";
import { Refusal } from "../refusal.ts";
import { checkSourceDb } from "../source/remote/check-source-db.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { type Entry, nodeOf } from "./entries.ts";
import { formatInName } from "./file-formats.ts";
import { type OptionName, type OptionValues, optionNames, options, sourceOptions } from "./options.ts";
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

  if (values.source_db) checkSourceDb(values.source_db, file.where(nodeOf(file, entry, "source_db")));

  if (values.end_of_time && !isFarOff(values.end_of_time)) {
    const cause = `end_of_time must lie far in the future, which ${values.end_of_time} does not.`;
    complain("end_of_time", undefined, cause, "Use null, infinity or a day such as 9999-12-31.");
  }

  if (values.encoding) checkEncoding(file, nodeOf(file, entry, "encoding"), values.encoding);

  for (const [doubt, action] of Object.entries(values.doubtful_rows ?? {})) {
    // Skipping a shortened key would delete the key that it stands for.
    const actions = doubt === "shortened_key" ? ["fail", "load"] : ["fail", "skip", "load"];
    if (actions.includes(action)) continue;
    complain("doubtful_rows", doubt, `${doubt} cannot be ${action}.`, `Use one of: ${actions.join(", ")}.`);
  }
}

/** The options that the source has no use for. A name that tells no format may be of any. */
export function unfitOptions(values: OptionValues): OptionName[] {
  const told = values.file?.map((path) => values.format ?? formatInName(path));
  return optionNames.filter((name) => {
    const { formats } = options[name];
    if (values[name] === undefined) return false;
    if (name === "source_db") return told !== undefined;
    if (name === "duplicates") return !told && (values.duplicates === "first" || values.duplicates === "last");
    return formats && !told?.some((format) => !format || formats.includes(format));
  });
}

/** An option that would have no effect is refused, since whoever wrote it expects one. */
export function checkFit(file: YamlFile, entry: Entry): void {
  for (const name of unfitOptions(entry.values)) {
    const flag = entry.overridden?.[name];
    const [cause, fix] = whyUnfit(name, flag ?? name, entry.values);
    file.complain(flag ? undefined : nodeOf(file, entry, name), flag ? "bad_override" : "bad_option", cause, fix);
  }
}

function whyUnfit(name: OptionName, shown: string, { file, duplicates }: OptionValues): [string, string] {
  if (name === "source_db") return ["source_db is for a table or a query, but this source is a file.", "Remove it."];
  if (name === "duplicates") {
    const cause = `The rows of a table or query have no order, so none is the ${duplicates}.`;
    return [cause, "Use duplicates: identical, or a query with DISTINCT ON and ORDER BY."];
  }
  if (!file) return [`${shown} is for files, but this source is none.`, "Remove it, or give the file with --file."];
  return [`${shown} is only for ${options[name].formats?.join(", ")} files.`, "Remove it, or state the files' format."];
}

export function checkEncoding(file: YamlFile, node: Node | undefined, name: string): void {
  try {
    new TextDecoder(name);
  } catch {
    const fix = "Use a name such as utf-8, windows-1252, utf-16le or shift_jis.";
    file.complain(node, "bad_option", `There is no encoding ${name}.`, fix);
  }
}

function isFarOff(time: string): boolean {
  return /^\+?infinity$/i.test(time) || Number(/\d{4}/.exec(time)?.[0]) > new Date().getFullYear() + 1;
}
