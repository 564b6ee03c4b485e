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
  /** None where there is a problem. */
  readonly definitions: Definition[];
  readonly problem?: Problem;
}

/** `ref` is a path, or a base name under ./histories. */
export function loadDefinitions(
  ref: string,
  overrides: Overrides = {},
  ready: readonly ReadyDefinition[] = [],
): DefinitionFile {
  const found = findDefinition(ref, ready);
  if (!found) throw unknownDefinition(ref, ready);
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

/** Those under ./histories, broken ones too, then the ready ones. */
export function savedDefinitions(ready: readonly ReadyDefinition[] = []): SavedDefinition[] {
  const saved = savedPaths().map((path) => inspect(definitionName(path), path, () => readDefinitionFile(path)));
  const unsaved = ready.filter(({ name }) => !saved.some((file) => file.name === name));
  return [...saved, ...unsaved.map(({ name, yaml }) => inspect(name, undefined, () => yaml))];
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

function inspect(name: string, path: string | undefined, read: () => string): SavedDefinition {
  let yaml = "";
  try {
    yaml = read();
    return { name, path, yaml, definitions: parseDefinitions(yaml, { path }).definitions };
  } catch (error) {
    return { name, path, yaml, definitions: [], problem: asRefusal(error).problems[0] };
  }
}

function unknownDefinition(ref: string, ready: readonly ReadyDefinition[]): Refusal {
  const names = [...savedPaths().map(definitionName), ...ready.map(({ name }) => name)];
  return new Refusal({
    code: "unknown_definition",
    cause: `There is no definition ${ref}, neither as a file nor under ./histories.`,
    fix: suggestNearest(ref, names) || "Check the path, or write a definition with yore define.",
  });
}
