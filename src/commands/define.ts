import { statSync } from "node:fs";
import { parse as parsePath, resolve } from "node:path";
import type { Definition } from "../definition/definition.ts";
import { setOption } from "../definition/edit.ts";
import { expandPaths } from "../definition/file-paths.ts";
import { parseDefinitions } from "../definition/parse.ts";
import { Refusal } from "../refusal.ts";
import { displayKey } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { namesOf } from "../warehouse/catalog/column-name.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { parseTableName, resolveTableName } from "../warehouse/catalog/table-name.ts";
import { displayName } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";
import { examineSource } from "./examine/examine-source.ts";
import { checkSourceKey, type KeySuggestion, suggestSourceKey } from "./examine/suggest-key.ts";
import { targetFor } from "./examine/suggest-target.ts";
import type { KeyCheck } from "./examine/unique-in-data.ts";

export type { KeyCheck, KeySuggestion };

export async function sourceColumns(context: Context, definition: Definition): Promise<Column[]> {
  return context.warehouse.use("browse", context.signal, (db) =>
    examineSource(db, context, definition, async ({ described }) => [...described.columns]),
  );
}

/** A large source is read whole only with `scanLarge`; without it, the suggestion is not verified. */
export function suggestKey(
  context: Context,
  definition: Definition,
  { scanLarge = false }: { readonly scanLarge?: boolean } = {},
): Promise<KeySuggestion | undefined> {
  context.progress("Looking for a key");
  return context.warehouse.use("read", context.signal, (db) =>
    examineSource(db, context, definition, (source) => suggestSourceKey(db, source, definition, scanLarge)),
  );
}

export function checkKey(context: Context, definition: Definition, columns: readonly string[]): Promise<KeyCheck> {
  context.progress("Checking the key for duplicates");
  return context.warehouse.use("read", context.signal, (db) =>
    examineSource(db, context, definition, (source) => checkSourceKey(db, source, columns)),
  );
}

/** `source` is a table's name, a query or a CSV file's path. */
export function suggestTarget(context: Context, source: string, taken?: ReadonlySet<string>): Promise<string> {
  return context.warehouse.use("browse", context.signal, async (db) => {
    const option = sourceOption(source);
    if (option === "source") return displayName(await targetFor(db, await resolveTableName(db, source), taken));
    // The date in an export's name is no part of what it holds.
    const fileName = option === "file" ? parsePath(expandPaths([source])[0] ?? source).name : "";
    const words = fileName.toLowerCase().match(/[a-z][a-z\d]*/g);
    return displayName(await targetFor(db, { name: words?.join("_") ?? option }));
  });
}

export interface DefineRequest {
  /** A table's name, a query or a CSV file's path. */
  readonly source: string;
  readonly target?: string;
  readonly key?: readonly string[];
}

export interface Suggested {
  /** What to save it as. */
  readonly name: string;
  readonly yaml: string;
  /** What a person should know of it, a sentence or two each. */
  readonly notes: readonly string[];
}

export function fileName(text: string): string {
  return text.replace(/[^\p{L}\p{N}_]+/gu, "_");
}

/** A definition with a key that is verified to be unique. */
export async function define(context: Context, request: DefineRequest): Promise<Suggested> {
  const option = sourceOption(request.source);
  const source = await spelledOut(context, option, request.source);
  const target = request.target ?? (await suggestTarget(context, source));
  const draft = setOption(setOption("", "target", target), option, source);
  const [parsed] = parseDefinitions(draft).definitions as [Definition];
  const definition = { ...oneSnapshot(parsed), keyColumns: request.key, locate: undefined };
  const key = request.key?.length ? await verified(context, definition, request.key) : await found(context, definition);
  const name = option === "file" ? parsePath(source).name : parseTableName(option === "source" ? source : target).name;
  return { name: fileName(name), yaml: setOption(draft, "key_columns", key), notes: [] };
}

/** Several files are mostly snapshots of one table, so a key need only be unique within each. The last stands for all. */
export function oneSnapshot(definition: Definition): Definition {
  const { source } = definition;
  return source.kind === "files" ? { ...definition, source: { ...source, paths: source.paths.slice(-1) } } : definition;
}

function sourceOption(source: string): "source" | "query" | "file" {
  if (/^[\s(]*(select|with|values|table)\s/i.test(source)) return "query";
  const isFile =
    /\.(csv|tsv)$/i.test(source) || (/[./]/.test(source) && statSync(source, { throwIfNoEntry: false })?.isFile());
  return isFile ? "file" : "source";
}

/** So that the definition means the same on another search path, or saved in another folder. */
async function spelledOut(context: Context, option: string, source: string): Promise<string> {
  if (option !== "source") return option === "file" ? resolve(source) : source;
  return displayName(await context.warehouse.use("browse", context.signal, (db) => requireTable(db, source)));
}

async function found(context: Context, definition: Definition): Promise<readonly string[]> {
  const suggestion = await suggestKey(context, definition, { scanLarge: true });
  if (suggestion) return suggestion.columns;
  const columns = namesOf(await sourceColumns(context, definition));
  throw new Refusal({
    code: "no_key",
    cause: "No column of the source, and no likely set of a few, is unique.",
    fix: `Name the key with --key, which shows the rows that repeat. The columns are ${columns.slice(0, 30).join(", ")}.`,
  });
}

async function verified(context: Context, definition: Definition, key: readonly string[]): Promise<readonly string[]> {
  const { duplicates, examples } = await checkKey(context, definition, key);
  const [example] = examples;
  if (!example) return key;
  throw new Refusal({
    code: "duplicate_key",
    cause: `${counted(duplicates, "key has", "keys have")} several rows in the source: ${displayKey(key, example)} has ${example.at(-1)}.`,
    fix: "Add the column that tells them apart to --key, or leave --key out to have one suggested.",
  });
}
