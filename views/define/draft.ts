import { randomUUID } from "node:crypto";
import { basename, relative, resolve } from "node:path";
import type { Draft as StoredDraft } from "../../sessions/model.ts";
import type { SavedDefinition } from "../../src/commands/definitions.ts";
import type { Definition } from "../../src/definition/definition.ts";
import { readOptions } from "../../src/definition/edit.ts";
import { type Overrides, parseDefinitions } from "../../src/definition/parse.ts";
import { Refusal } from "../../src/refusal.ts";

/** A definition as the screens hold it: the text of its whole file, so that comments and neighbours are kept. */
export interface Draft extends StoredDraft {
  /** Which of the file's definitions it is. */
  readonly entry: number;
  /** What saving it suggests. */
  readonly name?: string;
  /** The text as it was last read or saved. A new definition has none. */
  readonly savedYaml?: string;
}

export function newDraft(yaml: string): Draft {
  return { id: randomUUID(), yaml, entry: 0 };
}

/** The id carries the entry, and is the same each time, so a file has one draft for each of its definitions. */
export function draftOfSaved({ name, path, yaml }: SavedDefinition, entry: number): Draft {
  return {
    id: `${path ? resolve(path) : name}#${entry}`,
    yaml,
    path: path && resolve(path),
    entry,
    name,
    savedYaml: yaml,
  };
}

export function draftOfStored({ id, yaml, path }: StoredDraft): Draft {
  return { id, yaml, path, entry: Number(/#(\d+)$/.exec(id)?.[1] ?? 0) };
}

export function isUnsaved(draft: Draft): boolean {
  return draft.yaml !== draft.savedYaml;
}

/** What it is a history of, as far as it has got. */
export function draftTitle({ yaml, entry }: Draft): string {
  const { target, source, file } = readOptions(yaml, entry);
  return target ?? source ?? (file?.[0] && basename(file[0])) ?? "new definition";
}

export function readDraft(draft: Draft, overrides?: Overrides): { definition: Definition; otherActions: string[] } {
  const path = draft.path && relative(".", draft.path);
  const { definitions, otherActions } = parseDefinitions(draft.yaml, { path, overrides });
  const definition = definitions[draft.entry];
  if (definition) return { definition, otherActions };
  throw new Refusal({ code: "no_definition", cause: "The YAML no longer holds this definition.", fix: "Mend it." });
}
