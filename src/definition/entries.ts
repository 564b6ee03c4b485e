import { isMap, type Node, type YAMLMap } from "yaml";
import { suggestNearest } from "../text/nearest.ts";
import { columnNames, readValue } from "./option-value.ts";
import { type OptionName, type OptionValues, optionNamed, optionNames, options } from "./options.ts";
import { isBlank, type Member, scalarText, type YamlFile } from "./yaml-file.ts";

/** One definition as it is written. */
export interface Entry {
  readonly map: YAMLMap;
  readonly values: OptionValues;
  /** Every option that is not blank, also those with a bad value. */
  readonly stated: ReadonlyMap<string, Member>;
  /** The options that the command line gave instead, each to its flag. */
  readonly overridden?: Readonly<Record<string, string>>;
}

export interface OtherAction {
  readonly action: string;
  readonly node: Node;
}

/** Sorts a file's entries into definitions and the actions of another tool. */
export function readEntries(file: YamlFile): { entries: Entry[]; others: OtherAction[] } {
  const entries: Entry[] = [];
  const others: OtherAction[] = [];
  for (const node of listedNodes(file)) {
    if (!isMap(node)) {
      file.complain(node, "bad_definition", "This is not a definition.", "Write options such as target: dwh.history.");
      continue;
    }
    const action = scalarText(file.members(node).find(({ name, value }) => name === "do" && !isBlank(value))?.value);
    if (action && !options.do.choices?.includes(action.trim().toLowerCase())) others.push({ action, node });
    else entries.push(readEntry(file, node));
  }
  return { entries, others };
}

/** The node of one value of an option, else of the option, else of the definition. */
export function nodeOf(file: YamlFile, entry: Entry, option: string, value?: string): Node {
  const member = entry.stated.get(option);
  if (!member?.value || value === undefined) return member?.key ?? entry.map;
  const found = isMap(member.value)
    ? file.members(member.value).find((inner) => inner.name === value || scalarText(inner.value) === value)?.key
    : file.items(member.value).find((item) => columnNames(scalarText(item) ?? "", false)[0] === value);
  return found ?? member.key;
}

function listedNodes(file: YamlFile): Node[] {
  const root = file.resolve(file.document.contents);
  if (!root || isBlank(root)) return [];
  const members = isMap(root) ? file.members(root) : [];
  const actions = members.find(({ name }) => name === "actions");
  if (!actions) return file.items(root);
  // Other names beside actions belong to the tool that shares the file.
  for (const { name, key } of members.filter((member) => optionNamed(member.name))) {
    file.complain(key, "bad_option", `${name} has no effect beside actions.`, "Move it into each definition.");
  }
  return actions.value && !isBlank(actions.value) ? file.items(actions.value) : [];
}

function readEntry(file: YamlFile, map: YAMLMap): Entry {
  const values: Partial<Record<OptionName, unknown>> = {};
  const stated = new Map<string, Member>();
  for (const member of file.members(map)) {
    const name = optionNamed(member.name);
    if (!name) {
      const nearest = suggestNearest(member.name.slice(0, 100), [...optionNames, "actions"]);
      file.complain(member.key, "unknown_option", `There is no option ${member.name}.`, nearest);
    } else if (stated.has(name)) {
      const cause = `${stated.get(name)?.name} and ${member.name} are the same option.`;
      file.complain(member.key, "bad_option", cause, "Remove one of them.");
    } else {
      const value = readValue(file, member.value, name);
      if (value !== undefined) values[name] = value;
      if (!isBlank(member.value)) stated.set(name, member);
    }
  }
  return { map, values: values as OptionValues, stated };
}
