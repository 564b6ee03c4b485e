import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { saveDefinition } from "../../src/commands/definitions.ts";
import { pathToSave, readDefinitionFile } from "../../src/definition/definition-files.ts";
import { readOptions, setOptions, withRelativePaths } from "../../src/definition/edit.ts";
import { absolutePath } from "../../src/definition/file-paths.ts";
import { overwriteGuard } from "../dialogs/export.ts";
import { askForm } from "../dialogs/form.tsx";
import { confirm } from "../dialogs/question.tsx";
import { yamlLines } from "../draw/yaml.ts";
import type { Shell } from "../shell/shell.ts";
import { type Draft, draftTitle, isUnsaved } from "./draft.ts";

/** Keeps unsaved work in the session store, from where a later session can pick it up. */
export function keepDraft(shell: Shell, draft: Draft): void {
  if (isUnsaved(draft)) shell.store.saveDraft({ id: draft.id, yaml: draft.yaml, path: draft.path });
  else shell.store.dropDraft(draft.id);
}

function suggestedName(draft: Draft): string {
  if (draft.path) return relative(".", draft.path);
  const table = draftTitle(draft).split(".").at(-1) ?? "";
  return draft.name ?? table.replace(/_history"?$/, "").replace(/[^\p{L}\p{N}_-]+/gu, "");
}

/** The YAML that names the same files from another place. */
function movedTo({ yaml, path, entry }: Draft, place: string): string {
  const file = readOptions(yaml, entry).file?.map((typed) => absolutePath(typed, path));
  return file ? withRelativePaths(setOptions(yaml, { file }, entry), place, entry) : yaml;
}

/** Resolves with the draft as saved. */
export async function askSave(shell: Shell, draft: Draft): Promise<Draft | undefined> {
  const guard = overwriteGuard();
  const help = "A name is saved under ./histories, where yore plan NAME and yore apply NAME find it. A path works too.";
  const saved = await askForm(shell, {
    title: "Save the definition",
    fields: [{ label: "Name", value: suggestedName(draft), help }],
    verb: "save",
    submit([name = ""]) {
      const file = pathToSave(name);
      // Its own file is replaced without a question, unless that has changed since it was read.
      guard(file, existsSync(file) && (resolve(file) !== draft.path || readDefinitionFile(file) !== draft.savedYaml));
      const yaml = resolve(file) === draft.path ? draft.yaml : movedTo(draft, file);
      return { yaml, path: saveDefinition(name, yaml, { overwrite: true }) };
    },
  });
  if (!saved) return undefined;
  const { yaml, path } = saved;
  shell.store.dropDraft(draft.id);
  shell.notice.set({ kind: "done", text: `Saved ${path}.` });
  shell.refresh();
  return { ...draft, id: `${resolve(path)}#${draft.entry}`, path: resolve(path), yaml, savedYaml: yaml };
}

export async function discardDraft(shell: Shell, draft: Draft): Promise<void> {
  const question = {
    title: "Discard this draft?",
    verb: "discard",
    lines: (width: number) => yamlLines(draft.yaml, width),
  };
  if (!(await confirm(shell, question))) return;
  shell.store.dropDraft(draft.id);
  shell.refresh();
}
