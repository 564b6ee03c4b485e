import { statSync } from "node:fs";
import { parse as parsePath, resolve } from "node:path";
import type { Definition } from "../definition/definition.ts";
import { setOptions } from "../definition/edit.ts";
import { formatInName, standardInput } from "../definition/file-formats.ts";
import { expandPaths } from "../definition/file-paths.ts";
import type { OptionValues } from "../definition/options.ts";
import { parseDefinitions } from "../definition/parse.ts";
import { Refusal } from "../refusal.ts";
import { displayKey } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { joinWords } from "../text/words.ts";
import { namesOf } from "../warehouse/catalog/column-name.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { parseTableName, resolveTableName } from "../warehouse/catalog/table-name.ts";
import { displayName } from "../warehouse/sql.ts";
import { suggestAdoption, targetHabits } from "./adopt.ts";
import type { Context } from "./context.ts";
import { savedDefinitions } from "./definitions.ts";
import { atSource, examineSource } from "./examine/examine-source.ts";
import { checkSourceKey } from "./examine/suggest-key.ts";
import { examineOptions, type Findings } from "./examine/suggest-options.ts";
import { targetFor } from "./examine/suggest-target.ts";
import { optionsInWords, type Suggestion } from "./examine/suggestion.ts";
import type { KeyCheck } from "./examine/unique-in-data.ts";
import { lastDefinition } from "./last-definition.ts";

export function sourceColumns(context: Context, definition: Definition): Promise<Column[]> {
  return examineSource(context, "browse", definition, async ({ described }) => [...described.columns]);
}

export function checkKey(context: Context, definition: Definition, columns: readonly string[]): Promise<KeyCheck> {
  context.progress("Checking the key for duplicates");
  return examineSource(context, "read", definition, (source) => checkSourceKey(source, definition, columns));
}

/** `source` is a table's name, a query or a file's path. */
export function suggestTarget(
  context: Context,
  source: string,
  { sourceDb, taken }: { readonly sourceDb?: string; readonly taken?: ReadonlySet<string> } = {},
): Promise<string> {
  return context.warehouse.use("browse", context.signal, async (db) => {
    const option = sourceOption(source);
    const table = option === "source" ? await resolveTableName(db, source) : undefined;
    function isOfOther({ source: its, sourceDb: itsDb }: Definition): boolean {
      if (its.kind === "files") return option !== "file";
      const isSame = its.kind === "query" ? its.sql === source : table && spelling(its.name) === displayName(table);
      return !isSame || itsDb !== sourceDb;
    }
    const name = table ?? { name: (option === "file" && fileSubject(source)) || option };
    const avoided = taken ?? new Set(savedTargets(isOfOther).keys());
    return displayName(await targetFor(db, { ...name, option, sourceDb }, avoided));
  });
}

/** Each saved definition's target, to that definition's name. */
export function savedTargets(only: (definition: Definition) => boolean = () => true): Map<string, string> {
  return new Map(
    savedDefinitions().flatMap(({ name, definitions, histories }) =>
      (definitions.length > 0 ? definitions.filter(only) : histories).map(({ target }) => [spelling(target), name]),
    ),
  );
}

/** As `displayName` gives it. A name with no schema most likely means public. */
export function spelling(typed: string): string {
  if (typed.includes("{{")) return typed;
  const { schema = "public", name } = parseTableName(typed);
  return displayName({ schema, name });
}

/** The date in an export's name is no part of what it holds. */
function fileSubject(path: string): string | undefined {
  const { name } = parsePath((expandPaths([path])[0] ?? path).replace(/\.gz$/i, ""));
  return name
    .toLowerCase()
    .match(/(?<!\d)\p{L}[\p{L}\d]*/gu)
    ?.join("_");
}

export interface DefineRequest {
  /** A table's name, a query or a file's path. */
  readonly source: string;
  /** More files, as a shell expands a pattern. */
  readonly more?: readonly string[];
  /** What is settled already, such as the target or the key. */
  readonly stated?: OptionValues;
  /** For reading the files now. It is not written down, as later files may have another. */
  readonly encoding?: string;
  /** The table is a history, whatever its keys say. */
  readonly adopt?: boolean;
}

export interface Suggested {
  /** What to save it as. */
  readonly name: string;
  /** Its paths are absolute until it is known where it goes. */
  readonly yaml: string;
  /** What a person should know of it, a sentence or two each. */
  readonly notes: readonly string[];
  /** The table is a history, so this is its own definition. */
  readonly ofHistory?: boolean;
}

export function fileName(text: string): string {
  return text.replace(/[^\p{L}\p{N}_]+/gu, "_");
}

/** A definition with a verified key, and with the options that the data leaves no doubt about. */
export async function define(context: Context, request: DefineRequest): Promise<Suggested> {
  const { stated = {}, more = [], encoding } = request;
  const option = stated.source_db && formatInName(request.source) ? "source" : sourceOption(request.source);
  if (request.source === standardInput) {
    const cause = "Standard input can be read only once, and define reads its source several times.";
    throw new Refusal({ code: "usage", cause, fix: "Save the rows in a file, and name that." });
  }
  const source = await spelledOut(context, option, request.source, stated.source_db);
  const mayBeHistory = option === "source" && Object.keys(stated).every((name) => name === "key_columns");
  const own = mayBeHistory ? await ownDefinition(context, source, request) : undefined;
  if (own?.ofHistory) return own;
  if (request.adopt) {
    const cause = `${request.source} cannot be adopted: that takes a table with a start and an end column, and no option but --key.`;
    const fix = "Name its period columns in a definition, as columns: {valid_from: …, valid_to: …}.";
    throw new Refusal({ code: "not_a_history", cause, fix });
  }

  const target = stated.target ?? (await suggestTarget(context, source, { sourceDb: stated.source_db }));
  const habits = await targetHabits(context, target, stated.key_columns);
  const origin = option === "file" ? { file: [source, ...more.map((path) => resolve(path))] } : { [option]: source };
  const settled = { ...habits?.options, ...origin, ...stated, target };
  const read = (values: OptionValues): Definition => definitionOf(values, encoding);
  const findings = await examineOptions(context, read(settled), { scanLarge: true });
  const { suggestions } = findings;
  const sure = suggestions.filter((one) => one.sure).map((one) => one.options);
  const values: OptionValues = Object.assign({}, ...sure, settled);
  values.key_columns ??= await foundKey(context, read(values), findings);
  if (settled.key_columns) await verifyKey(context, read(values), settled.key_columns, suggestions);
  const name = option === "file" ? fileSubject(source) : parseTableName(option === "source" ? source : target).name;
  return {
    name: fileName(name ?? option),
    yaml: setOptions("", values),
    notes: [
      ...(own?.notes ?? []),
      ...(habits ? [`${habits.why} It is adopted as it is: run \`yore check\` on it first.`] : []),
      ...suggestions.map(noteOn),
      ...(encoding
        ? [`Give each load of such files --encoding ${encoding}, or add encoding if all will have it.`]
        : []),
    ],
  };
}

function noteOn({ options, why, sure }: Suggestion): string {
  return sure || Object.keys(options).length === 0 ? why : `${why} If so, set ${optionsInWords(options)}.`;
}

/** Of values that no file holds, so that no message points at a line. */
export function definitionOf(values: OptionValues, encoding?: string): Definition {
  const [parsed] = parseDefinitions(setOptions("", values), { overrides: { encoding } }).definitions as [Definition];
  return { ...parsed, locate: undefined };
}

/** The definition of a table that is a history. Of one that only may be, just a note. */
async function ownDefinition(
  context: Context,
  table: string,
  { stated, adopt }: DefineRequest,
): Promise<Suggested | undefined> {
  const name = fileName(parseTableName(table).name.replace(/(?<=.)_history$/, ""));
  const last = await lastDefinition(context, table);
  if (last) {
    const note = `This is the definition of run ${last.run}, by ${last.recordedBy}, from the ledger. Read it before you run it.`;
    return {
      name,
      yaml: stated?.key_columns ? setOptions(last.yaml, stated) : last.yaml,
      notes: [note],
      ofHistory: true,
    };
  }
  const found = await suggestAdoption(context, table, { key: stated?.key_columns, meant: adopt });
  if (!found) return undefined;
  const yaml = setOptions("", { target: table, ...found.options });
  if (!found.isHistory && !adopt) {
    return { name, yaml, notes: found.sure ? [`${found.why} If it is a history itself, add --adopt.`] : [] };
  }
  const notes = [
    `${found.why} This definition reads it. To load it too: \`yore define SOURCE --target ${joinWords([table])}\``,
    "If it is a source and no history, name a history table for it with --target.",
  ];
  return { name, yaml, notes, ofHistory: true };
}

export function sourceOption(source: string): "source" | "query" | "file" {
  if (/^[\s(]*(select|with|values|table)\s/i.test(source)) return "query";
  const exists = /[./]/.test(source) && statSync(source, { throwIfNoEntry: false })?.isFile();
  // raw.json may be a table, but raw.csv has always been a file.
  const mayBeTable = /^[\w"]+\.(json|tab|txt|pq)$/i.test(source);
  const hasFolder = source.includes("/") && !source.includes('"');
  return exists || hasFolder || (formatInName(source) && !mayBeTable) ? "file" : "source";
}

/** So that the definition means the same on another search path, or saved in another folder. */
async function spelledOut(context: Context, option: string, source: string, sourceDb?: string): Promise<string> {
  if (option !== "source") return option === "file" ? resolve(source) : source;
  return atSource(context, sourceDb, async ({ warehouse, signal }) =>
    displayName(await warehouse.use("browse", signal, (db) => requireTable(db, source))),
  );
}

async function foundKey(context: Context, definition: Definition, { key, suggestions }: Findings): Promise<string[]> {
  const series = suggestions.find(({ options }) => options.key_columns);
  if (key?.verified && !definition.eventTime && !definition.atColumn) return key.columns;
  const columns = namesOf(await sourceColumns(context, definition));
  throw new Refusal({
    code: "no_key",
    cause: series
      ? `The data does not prove a key. ${series.why}`
      : key && !key.verified
        ? "The source has no rows and no unique index, so nothing shows its key."
        : "No column of the source, and no likely set of a few, is unique.",
    fix: `Name the key with --key, which shows the rows that repeat. The columns are ${columns.slice(0, 30).join(", ")}.`,
  });
}

export async function verifyKey(
  context: Context,
  definition: Definition,
  key: readonly string[],
  suggestions: readonly Suggestion[] = [],
): Promise<void> {
  const { duplicates, examples } = await checkKey(context, definition, key);
  const [example] = examples;
  if (!example) return;
  const { event_time, at_column } = suggestions.find(({ options }) => options.key_columns)?.options ?? {};
  const series = event_time ? ["--event-time", event_time] : at_column && ["--at-column", at_column];
  const add = "Add the column that tells them apart to --key";
  const fix = definition.eventTime
    ? `${add}, or name the column that orders them with --event-order.`
    : `${add}, or leave --key out to have one suggested.${series && !definition.atColumn ? ` If they are its states over time, add ${joinWords(series)}.` : ""}`;
  const when = definition.eventTime || definition.atColumn ? " at one time" : "";
  throw new Refusal({
    code: "duplicate_key",
    cause: `${counted(duplicates, "key has", "keys have")} several rows${when} in the source: ${displayKey(key, example)} has ${example.at(-1)}.`,
    fix,
  });
}
