/** A dialog for each kind of option. Each resolves with the changed YAML. */
import { unfitOptions } from "../../src/definition/check-entry.ts";
import { readOptions, setOption, setOptions } from "../../src/definition/edit.ts";
import { absolutePath } from "../../src/definition/file-paths.ts";
import { columnNames } from "../../src/definition/option-value.ts";
import { type OptionName, options } from "../../src/definition/options.ts";
import { aligned } from "../../src/format/layout.ts";
import { dim, line } from "../../src/format/line.ts";
import { joinWords, splitWords } from "../../src/text/words.ts";
import { askForm } from "../dialogs/form.tsx";
import type { FormField } from "../dialogs/form-state.ts";
import { choose } from "../dialogs/menu.tsx";
import { suggestFiles, tableSuggester } from "../parts/suggestions.ts";
import type { Shell } from "../shell/shell.ts";
import { type Draft, readDraft } from "./draft.ts";
import { askOtherTable } from "./other-database.ts";

export function optionText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (value === null || typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([key, inner]) => `${key}: ${optionText(inner)}`)
    .join("; ");
}

/** A value that the option does not take is refused in the words that a file would get. */
function withValue(draft: Draft, name: OptionName, value: unknown): string {
  const yaml = setOption(draft.yaml, name, value, draft.entry);
  if (value !== undefined && readOptions(yaml, draft.entry)[name] === undefined) readDraft({ ...draft, yaml });
  return yaml;
}

async function chooseValue(
  shell: Shell,
  draft: Draft,
  name: OptionName,
  current: unknown,
): Promise<string | undefined> {
  const { choices = [true, false], meaning, default: byDefault } = options[name];
  const values = [...choices, undefined];
  const chosen = await choose(shell, {
    title: name,
    initial: Math.max(0, (values as unknown[]).indexOf(current)),
    choices: values.map((value) => ({
      value: { value },
      label: value === undefined ? line("default  ", dim(byDefault)) : String(value),
      note: meaning,
    })),
  });
  return chosen && withValue(draft, name, chosen.value);
}

async function typeValue(shell: Shell, draft: Draft, name: OptionName, current: unknown): Promise<string | undefined> {
  const { kind, meaning, default: placeholder } = options[name];
  const isHere = !readOptions(draft.yaml, draft.entry).source_db;
  const suggest =
    name === "source" && isHere ? await tableSuggester(shell) : kind === "paths" ? suggestFiles : undefined;
  const value =
    current === undefined
      ? ""
      : kind === "paths" || kind === "texts"
        ? joinWords([current].flat().map(String))
        : optionText(current).trim();
  function read(text: string): unknown {
    if (kind === "columns") return columnNames(text, true);
    if (kind === "time" && /^null$/i.test(text)) return null;
    if (kind === "percent" && Number.isFinite(Number(text))) return Number(text);
    if (kind === "texts") return splitWords(text);
    if (kind !== "paths") return text;
    // A file is named from where yore runs, but a definition names it from the definition's own folder.
    const paths = splitWords(text).map((path) => (text === value ? path : absolutePath(path)));
    return paths.length === 1 ? paths[0] : paths;
  }
  return askForm(shell, {
    title: name,
    fields: [{ label: name, value, placeholder, help: meaning, kind: kind === "sql" ? "sql" : "text", suggest }],
    submit: ([text]) => withValue(draft, name, text ? read(text) : undefined),
  });
}

/** One pair of a mapping at a time. An empty value removes it. */
async function editPair(shell: Shell, draft: Draft, name: OptionName, current: unknown): Promise<string | undefined> {
  const { kind, keys, meaning } = options[name];
  const pairs: Record<string, unknown> = { ...(current as object) };
  const listed = keys ?? Object.keys(pairs);
  const labels = aligned(listed.map((key) => [key, dim(key in pairs && optionText(pairs[key]))]));
  const choices = [
    ...listed.map((value, at) => ({ value, label: labels[at] })),
    ...(keys ? [] : [{ value: "", label: "Add one…" }]),
  ];
  const key = listed.length > 0 ? await choose(shell, { title: name, choices }) : "";
  if (key === undefined) return undefined;
  const now = [pairs[key] ?? []].flat().map(String);
  const [from, to] = name === "rename" ? ["Header", "Column"] : ["Column", "Type"];
  const valueLabels =
    kind === "flags" ? ["True value", "False value"] : [name === "doubtful_rows" ? "Action" : keys ? "Column" : to];
  const fields: FormField[] = [
    ...(key === "" ? [{ label: from }] : []),
    ...valueLabels.map((label, at) => ({ label, value: now[at] })),
  ];
  return askForm(shell, {
    title: key ? `${name}: ${key}` : name,
    fields: fields.map((field) => ({ ...field, help: `${meaning}. Empty removes it.` })),
    submit(texts) {
      const [named = "", ...values] = key === "" ? texts : [key, ...texts];
      if (values.some(Boolean)) pairs[named] = kind === "flags" ? values : values[0];
      else delete pairs[named];
      return withValue(draft, name, Object.keys(pairs).length > 0 ? pairs : undefined);
    },
  });
}

export function editOption(shell: Shell, draft: Draft, name: OptionName): Promise<string | undefined> {
  const { kind } = options[name];
  const edit =
    kind === "choice" || kind === "boolean"
      ? chooseValue
      : kind === "mapping" || kind === "flags"
        ? editPair
        : typeValue;
  return edit(shell, draft, name, readOptions(draft.yaml, draft.entry)[name]);
}

/** Resolves with the changed YAML, less the options that the new source has no use for. */
export async function askSource(shell: Shell, draft: Draft): Promise<string | undefined> {
  const { query, file, source_db } = readOptions(draft.yaml, draft.entry);
  const name = await choose<OptionName>(shell, {
    title: "Where do the rows come from?",
    initial: query ? 2 : file ? 3 : source_db ? 1 : 0,
    choices: [
      { value: "source", label: "A table or view" },
      { value: "source_db", label: "A table in another database" },
      { value: "query", label: "A query" },
      { value: "file", label: "Files: CSV, Excel, JSON or Parquet" },
    ],
  });
  if (!name) return undefined;
  const here =
    name === "source" ? { ...draft, yaml: setOptions(draft.yaml, { source_db: undefined }, draft.entry) } : draft;
  const yaml = await (name === "source_db" ? askOtherTable(shell, draft, source_db) : editOption(shell, here, name));
  if (yaml === undefined) return undefined;
  const unfit = [...unfitOptions(readOptions(yaml, draft.entry)), ...(name === "file" ? [] : ["at_filename"])];
  return setOptions(yaml, Object.fromEntries(unfit.map((option) => [option, undefined])), draft.entry);
}
