import { isMap, isScalar, type Node } from "yaml";
import { formatCount } from "../text/count.ts";
import { suggestNearest } from "../text/nearest.ts";
import { type KindValues, type OptionName, options } from "./options.ts";
import { isBlank, quotingAdvice, scalarText, type YamlFile } from "./yaml-file.ts";

type Reader<Value> = (file: YamlFile, node: Node, name: OptionName) => Value | undefined;

/** PostgreSQL's own limit for a table. */
const maxColumns = 1_600;
const defaultKey = /^\$\{tgt_pk_list\}$/i;

/** An option's value; undefined where it is left blank, or is bad and has been complained of. */
export function readValue(file: YamlFile, node: Node | undefined, name: OptionName): unknown {
  const { kind, choices } = options[name];
  // To some options the word null is a value.
  const takesNull = (kind === "texts" || choices?.includes("null")) && /^null$/i.test(scalarText(node) ?? "");
  if (!node || (isBlank(node) && !takesNull)) return kind === "time" && scalarText(node) ? null : undefined;
  return readers[kind](file, node, name);
}

const readers: { [Kind in keyof KindValues]: Reader<KindValues[Kind]> } = {
  text: readText,
  sql: readText,
  time: readText,
  choice: (file, node, name) => {
    const choices = options[name].choices ?? [];
    const text = readText(file, node, name)?.toLowerCase();
    if (text === undefined || choices.includes(text)) return text;
    return bad(file, node, `${name} cannot be ${text}.`, `Use one of: "${choices.join('", "')}".`);
  },
  boolean: (file, node, name) => {
    const text = scalarText(node) ?? "";
    if (/^(true|yes|y|on|1)$/i.test(text)) return true;
    if (/^(false|no|n|off|0)$/i.test(text)) return false;
    return bad(file, node, `${name} is neither true nor false.`, `Write ${name}: true or ${name}: false.`);
  },
  percent: (file, node, name) => {
    const percent = Number(/^(\d+(?:\.\d+)?) ?%?$/.exec(scalarText(node) ?? "")?.[1]);
    return percent <= 100 ? percent : bad(file, node, `${name} is not a percentage.`, "Give a number from 0 to 100.");
  },
  columns: readColumns,
  paths: (file, node, name) => {
    const paths = file.items(node).flatMap((item) => readText(file, item, name) ?? []);
    return paths.length > 0 ? paths : undefined;
  },
  texts: (file, node, name) =>
    file
      .items(node)
      .flatMap((item) => scalarText(item) ?? bad(file, item, `${name} needs a list of texts.`, quotingAdvice) ?? []),
  mapping: (file, node, name) =>
    readMapping(file, node, name, (value, key) => {
      const advice = "Write one name: value a line; between { and }, quote a value that holds a comma.";
      return scalarText(value)?.trim() || bad(file, value ?? node, `${name} needs a text for ${key}.`, advice);
    }),
  flags: (file, node, name) =>
    readMapping(file, node, name, (value, role): [string, string] | undefined => {
      const [yes, no, ...more] = value ? file.items(value).map(scalarText) : [];
      if (yes !== undefined && no !== undefined && yes !== no && more.length === 0) return [yes, no];
      return bad(
        file,
        value ?? node,
        `${role} needs two different values.`,
        `Write the true one first: ${role}: [Y, N].`,
      );
    }),
};

function readText(file: YamlFile, node: Node, name: OptionName): string | undefined {
  const text = scalarText(node)?.trim();
  if (text === undefined) return bad(file, node, `${name} needs text, not a list or a mapping.`, quotingAdvice);
  return text || bad(file, node, `${name} is empty.`, "Give it a value, or remove it.");
}

/** The column names that a list's item, or a comma-separated text, holds. */
export function columnNames(text: string, separated: boolean): string[] {
  const names = text.replace(/^\s*[RO]L:\s*/, "");
  return (separated ? names.split(",").map((name) => name.trim()) : [names]).filter(Boolean);
}

function readColumns(file: YamlFile, node: Node, name: OptionName): string[] | undefined {
  const items = file.items(node);
  const odd = items.find((item) => !isScalar(item));
  if (odd) return bad(file, odd, `${name} needs column names.`, `Write ${name}: [a, b]. ${quotingAdvice}`);
  const columns = items.flatMap((item) => columnNames(scalarText(item) ?? "", item === node));
  if (columns.length > maxColumns) {
    return bad(file, node, `${name} has too many columns.`, `A table holds ${formatCount(maxColumns)} at most.`);
  }
  if (columns.some((column) => defaultKey.test(column))) {
    if (name === "key_columns" && columns.length === 1) return undefined;
    return bad(file, node, "tgt_pk_list can only stand alone, in key_columns.", "Name the columns.");
  }
  const repeated = columns.find((column, index) => columns.indexOf(column) < index);
  if (repeated) return bad(file, node, `${name} names ${repeated} twice.`, "Remove one of them.");
  // An empty data_columns: [] says that only a key's presence counts; an empty text says nothing.
  return columns.length > 0 || (name === "data_columns" && !isScalar(node)) ? columns : undefined;
}

function readMapping<Value>(
  file: YamlFile,
  node: Node,
  name: OptionName,
  read: (value: Node | undefined, key: string) => Value | undefined,
): Record<string, Value> | undefined {
  if (!isMap(node)) return bad(file, node, `${name} needs a mapping.`, "Indent one name: value a line under it.");
  const { keys } = options[name];
  const entries = file.members(node).flatMap((member) => {
    if (keys && !keys.includes(member.name)) {
      file.complain(
        member.key,
        "unknown_option",
        `${name} has no ${name === "doubtful_rows" ? "doubt" : "role"} ${member.name}.`,
        suggestNearest(member.name, keys),
      );
      return [];
    }
    const value = read(member.value, member.name);
    return value === undefined ? [] : [[member.name, value] as const];
  });
  return Object.fromEntries(entries);
}

function bad(file: YamlFile, node: Node, cause: string, fix: string): undefined {
  return file.complain(node, "bad_option", cause, fix);
}
