import { resolve } from "node:path";
import picomatch from "picomatch";
import type { Definition, HistoryOptions } from "../definition/definition.ts";
import {
  definitionName,
  findDefinitionFile,
  isPath,
  pathToSave,
  readDefinitionFile,
  savedPaths,
  writeDefinitionFile,
} from "../definition/definition-files.ts";
import { expandPaths } from "../definition/file-paths.ts";
import { type DefinitionFile, type Overrides, parseDefinitions, parseHistories } from "../definition/parse.ts";
import { asRefusal, type Problem, Refusal } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";

/** A definition that has no file, such as one of the demo's. A file of the same name wins. */
export interface ReadyDefinition {
  readonly name: string;
  readonly yaml: string;
}

export interface SavedDefinition extends ReadyDefinition {
  readonly path?: string;
  /** None where there is a problem, or no source. */
  readonly definitions: Definition[];
  /** The same for reading, which needs no source. */
  readonly histories: HistoryOptions[];
  readonly problem?: Problem;
}

/** `ref` is a path, or a base name under histories/. */
export function loadDefinitions(
  ref: string,
  overrides: Overrides = {},
  ready: readonly ReadyDefinition[] = [],
): DefinitionFile {
  const found = requireDefinition(ref, ready);
  return parseDefinitions(found.yaml, { path: found.path, overrides });
}

export function refuseOtherActions(file: DefinitionFile): void {
  if (file.otherActions.length === 0) return;
  throw new Refusal({
    code: "other_actions",
    cause: `yore does not run these actions, which may refresh the source: ${file.otherActions.join(", ")}.`,
    fix: "Run them with their own tool first, then add --skip-other-actions.",
  });
}

/** What the reading commands and undo work on: a file's definitions, else the table that `ref` names. */
export function historiesOf(
  ref: string,
  { key, target }: { readonly key?: readonly string[]; readonly target?: string } = {},
  ready: readonly ReadyDefinition[] = [],
): HistoryOptions[] {
  const found = findDefinition(ref, ready);
  if (!found && isPath(ref) && !ref.includes('"')) throw unknownDefinition(ref, ready);
  const histories = found ? parseHistories(found.yaml, { path: found.path, overrides: { target } }) : [{ target: ref }];
  return key?.length ? histories.map((history) => ({ ...history, keyColumns: key })) : histories;
}

/** Those under histories/, broken ones too, then the ready ones. */
export function savedDefinitions(ready: readonly ReadyDefinition[] = []): SavedDefinition[] {
  const saved = savedPaths().map((path) => inspect(definitionName(path), path, () => readDefinitionFile(path)));
  const unsaved = ready.filter(({ name }) => !saved.some((file) => file.name === name));
  return [...saved, ...readyDefinitions(unsaved)];
}

/** Also those that a file stands in for. */
export function readyDefinitions(ready: readonly ReadyDefinition[]): SavedDefinition[] {
  return ready.map(({ name, yaml }) => inspect(name, undefined, () => yaml));
}

/** Whether a reference stands for any number of definitions. */
export function isDefinitionPattern(ref: string): boolean {
  return /[*?]/.test(ref) && !ref.includes('"') && !findDefinitionFile(ref);
}

/** One of several definitions to work on. A name that is no definition's has the problem `unknown_definition`. */
export interface SelectedDefinition extends SavedDefinition {
  /** What names it alone. */
  readonly ref: string;
  /** It was asked for by name, and not by a pattern. */
  readonly named: boolean;
}

/** A pattern matches names; with a dot, source tables and targets too; with a slash or a YAML ending, paths. */
function matching(pattern: string, ready: readonly ReadyDefinition[]): SavedDefinition[] {
  if (isPath(pattern)) {
    const paths = expandPaths([pattern]).filter((path) => path !== pattern);
    return paths.map((path) => inspect(definitionName(path), path, () => readDefinitionFile(path)));
  }
  const matches = picomatch(pattern, { nonegate: true, noextglob: true });
  const tablesOf = ({ definitions, histories }: SavedDefinition): string[] => [
    ...histories.map(({ target }) => target),
    ...definitions.flatMap(({ source }) => (source.kind === "table" ? source.name : [])),
  ];
  return savedDefinitions(ready).filter((saved) =>
    [saved.name, ...(pattern.includes(".") ? tablesOf(saved) : [])].some((name) => matches(name)),
  );
}

/** The definitions that names, paths and patterns stand for, each once. */
export function selectDefinitions(refs: readonly string[], ready: readonly ReadyDefinition[]): SelectedDefinition[] {
  const selected = refs.flatMap((ref): SelectedDefinition[] => {
    if (!isDefinitionPattern(ref)) {
      const path = findDefinitionFile(ref);
      const read = (): string => requireDefinition(ref, ready).yaml;
      return [{ ...inspect(path ? definitionName(path) : ref, path, read), ref, named: true }];
    }
    const found = matching(ref, ready);
    if (found.length > 0) return found.map((saved) => ({ ...saved, ref: saved.path ?? saved.name, named: false }));
    const cause = ref === "*" ? "There are no definitions under histories/." : `No definition matches ${ref}.`;
    const fix = ref === "*" ? "Write some with `yore define 'schema.*' --save`." : "`yore status` lists them all.";
    throw new Refusal({ code: "unknown_definition", cause, fix });
  });
  const byFile = new Map<string, SelectedDefinition>();
  for (const one of selected) {
    const file = one.path ? resolve(one.path) : one.name;
    if (!byFile.has(file)) byFile.set(file, one);
  }
  return [...byFile.values()];
}

/** Returns the path that it wrote. */
export function saveDefinition(
  pathOrName: string,
  yaml: string,
  { overwrite = false }: { readonly overwrite?: boolean } = {},
): string {
  if (!pathOrName.trim()) throw new Refusal({ code: "bad_name", cause: "The name is empty.", fix: "Give one." });
  const path = pathToSave(pathOrName);
  writeDefinitionFile(path, yaml, overwrite);
  return path;
}

function findDefinition(ref: string, ready: readonly ReadyDefinition[]): { yaml: string; path?: string } | undefined {
  const path = findDefinitionFile(ref);
  return path ? { path, yaml: readDefinitionFile(path) } : ready.find(({ name }) => name === ref);
}

function requireDefinition(ref: string, ready: readonly ReadyDefinition[]): { yaml: string; path?: string } {
  const found = findDefinition(ref, ready);
  if (!found) throw unknownDefinition(ref, ready);
  return found;
}

function inspect(name: string, path: string | undefined, read: () => string): SavedDefinition {
  let [yaml, histories]: [string, HistoryOptions[]] = ["", []];
  try {
    yaml = read();
    const { definitions } = parseDefinitions(yaml, { path });
    return { name, path, yaml, definitions, histories: definitions };
  } catch (error) {
    const { problems } = asRefusal(error);
    try {
      histories = parseHistories(yaml, { path });
    } catch {
      // It has a mistake besides the missing source.
    }
    // A list in which only some lack a source is broken: passing over it would skip the others' loads.
    const isForReading = histories.length === problems.length;
    return { name, path, yaml, definitions: [], histories, problem: isForReading ? undefined : problems[0] };
  }
}

function unknownDefinition(ref: string, ready: readonly ReadyDefinition[]): Refusal {
  const names = [...savedPaths().map(definitionName), ...ready.map(({ name }) => name)];
  return new Refusal({
    code: "unknown_definition",
    cause: `There is no definition ${ref}, neither as a file nor under histories/.`,
    fix: suggestNearest(ref, names) || "Check the path, or write a definition with `yore define`.",
  });
}
