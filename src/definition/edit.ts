import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isScalar, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { Refusal } from "../refusal.ts";
import { matchColumn } from "../warehouse/catalog/column-name.ts";
import { readEntries } from "./entries.ts";
import { type OptionName, type OptionValues, optionNamed, optionNames, options, sourceOptions } from "./options.ts";
import { isBlank, scalarText, YamlFile } from "./yaml-file.ts";

/** The options of a draft that may be half done. Those that are bad are left out, and broken YAML has none. */
export function readOptions(yamlText: string, entry: number = 0): OptionValues & Record<string, unknown> {
  try {
    return readEntries(new YamlFile(yamlText)).entries[entry]?.values ?? {};
  } catch (error) {
    if (error instanceof Refusal) return {};
    throw error;
  }
}

/**
 * Sets an option of a file's nth definition, or removes it when the value is undefined. Comments and line endings
 * stay. Setting one of source, query and file removes the other two.
 */
export function setOption(yamlText: string, option: string, value: unknown, entry: number = 0): string {
  const name = optionNamed(option);
  if (!name) throw new Error(`There is no option ${option}`);
  const file = new YamlFile(yamlText);
  const map = definitionMap(file, entry);
  const pair = findPair(map, name);
  if (value === undefined) remove(map, pair);
  else if (pair) pair.value = updated(pair.value, value);
  else insert(map, name, value);
  if (value !== undefined && sourceOptions.includes(name)) {
    for (const other of sourceOptions) if (other !== name) remove(map, findPair(map, other));
  }
  const text = file.document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return yamlText.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;
}

/** `setOption` for each. */
export function setOptions(yamlText: string, values: OptionValues, entry: number = 0): string {
  return Object.entries(values).reduce(
    (text, [name, value]) =>
      setOption(text, name, name === "file" ? lone(value as string[] | undefined) : value, entry),
    yamlText,
  );
}

/** The options that name one column. */
const COLUMN_OPTIONS = ["updated_at", "event_time", "distribute_by"] as const;

/**
 * With a column of the target under a new name. `sourceHas` tells the source's names as they are read: one that
 * has not followed gets an entry there. SQL is left as it is.
 */
export function withColumnRenamed(
  yamlText: string,
  [from, to]: readonly [string, string],
  sourceHas: (name: string) => boolean,
  entry: number = 0,
): string {
  const values = readOptions(yamlText, entry);
  const renamed = (name: string): string => (matchColumn([{ name: from }], name) ? to : name);
  const lists = optionNames.filter((name) => options[name].kind === "columns");
  const pairs = Object.entries(values.rename ?? {}).map(([own, name]) => [own, renamed(name)] as const);
  const staysBehind = sourceHas(from) && !sourceHas(to) && !pairs.some(([, name]) => name === to);
  const rename = [...pairs, ...(staysBehind ? [[from, to] as const] : [])].filter(
    ([own, name]) => own !== name || name !== to,
  );
  const wanted: Record<string, unknown> = {
    ...Object.fromEntries(lists.map((name) => [name, (values[name] as string[] | undefined)?.map(renamed)])),
    ...Object.fromEntries(COLUMN_OPTIONS.map((name) => [name, values[name] && renamed(values[name])])),
    types:
      values.types && Object.fromEntries(Object.entries(values.types).map(([name, type]) => [renamed(name), type])),
    rename: rename.length > 0 ? Object.fromEntries(rename) : undefined,
  };
  const changed = Object.entries(wanted).filter(([name, value]) => !isDeepStrictEqual(value, values[name]));
  return setOptions(yamlText, Object.fromEntries(changed), entry);
}

function lone(paths: string[] | undefined): string | string[] | undefined {
  return paths?.length === 1 ? paths[0] : paths;
}

/**
 * With its files named from where the definition is saved, or else from the working folder, so that the project can
 * move. A file that shares no folder with it but the root is no part of the project, and keeps its full path.
 */
export function withRelativePaths(yamlText: string, definitionPath?: string, entry: number = 0): string {
  const paths = readOptions(yamlText, entry).file;
  if (!paths?.some(isAbsolute)) return yamlText;
  const folder = resolve(definitionPath ? dirname(definitionPath) : ".");
  const top = (path: string): string => path.split(sep, 2).join(sep);
  const file = paths.map((path) =>
    isAbsolute(path) && top(path) === top(folder) ? relative(folder, path).replaceAll(sep, "/") : path,
  );
  return setOptions(yamlText, { file }, entry);
}

function definitionMap(file: YamlFile, entry: number): YAMLMap {
  const root = file.resolve(file.document.contents);
  if (isBlank(root)) file.document.contents = Object.assign(new YAMLMap(), { commentBefore: root?.commentBefore });
  const map = readEntries(file).entries[entry]?.map;
  if (!map)
    throw new Refusal({ code: "no_definition", cause: "There is no definition to edit.", fix: "Mend the YAML." });
  if (map.items.length === 0) map.flow = false;
  return map;
}

function optionOf(pair: Pair): OptionName | undefined {
  return isScalar(pair.key) ? optionNamed(String(pair.key.value)) : undefined;
}

function findPair(map: YAMLMap, name: OptionName): Pair | undefined {
  return map.items.find((pair) => optionOf(pair) === name);
}

/** After the last option that comes before it in the table of options. */
function insert(map: YAMLMap, name: OptionName, value: unknown): void {
  const earlier: (OptionName | undefined)[] = optionNames.slice(0, optionNames.indexOf(name));
  const index = map.items.findLastIndex((pair) => earlier.includes(optionOf(pair))) + 1;
  const key = new Scalar(name);
  const first = map.items[0]?.key;
  if (index === 0 && isNode(first)) {
    // The comment that heads a file stays at its top.
    key.commentBefore = first.commentBefore;
    first.commentBefore = undefined;
  }
  map.items.splice(index, 0, new Pair(key, updated(undefined, value)));
}

/** The comment above an option may be about more than that option, so it moves to the next. */
function remove(map: YAMLMap, pair: Pair | undefined): void {
  if (!pair) return;
  const index = map.items.indexOf(pair);
  map.items.splice(index, 1);
  const comment = isNode(pair.key) && pair.key.commentBefore;
  if (!comment) return;
  const next = map.items[index]?.key;
  if (isNode(next)) next.commentBefore = [comment, next.commentBefore].filter(Boolean).join("\n");
  else map.comment = [comment, map.comment].filter(Boolean).join("\n");
}

/** A node for the value that keeps the old node's comments, anchor and style, also those of its parts. */
function updated(old: unknown, value: unknown): Node {
  const node = build(old, value);
  if (!isNode(old)) return node;
  if (isCollection(node) && isCollection(old) && old.items.length > 0) node.flow = old.flow;
  const { comment, commentBefore, spaceBefore, anchor } = old;
  return Object.assign(node, { comment, commentBefore, spaceBefore, anchor });
}

function build(old: unknown, value: unknown): Node {
  if (Array.isArray(value)) {
    const before = isSeq(old) ? old.items.filter(isScalar) : [];
    const items = value.map((item) => before.find((node) => scalarText(node) === item) ?? build(undefined, item));
    return Object.assign(new YAMLSeq(), { items, flow: true });
  }
  if (value && typeof value === "object") {
    const items = Object.entries(value).map(([key, inner]) => {
      const before = isMap(old) ? old.items.find((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
      return new Pair(before?.key ?? build(undefined, key), updated(before?.value, inner));
    });
    return Object.assign(new YAMLMap(), { items });
  }
  const scalar = new Scalar(String(value));
  // Other YAML readers, such as an editor's, would take these for something other than text.
  if (typeof value === "string" && /^(|~|<<|null|true|false|[-+.\d]+)$/i.test(value)) scalar.type = "QUOTE_DOUBLE";
  return scalar;
}
