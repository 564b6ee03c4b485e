import type { HistoryOptions } from "../definition/definition.ts";
import { readDefinitionFile, writeDefinitionFile } from "../definition/definition-files.ts";
import { setOption, withColumnRenamed } from "../definition/edit.ts";
import { type PlanSummary, type Renaming, stageRename } from "../history/index.ts";
import { asRefusal, Refusal } from "../refusal.ts";
import { matchColumn } from "../warehouse/catalog/column-name.ts";
import type { Context } from "./context.ts";
import { askSource, definitionsOf, type FiledDefinition } from "./definitions-of.ts";
import type { Mend } from "./mend.ts";

export type { Renaming };

/** Renames a column or the table, and then updates the files of the definitions that load it. */
export async function renaming(
  context: Context,
  history: HistoryOptions,
  names: Renaming,
  note?: string,
): Promise<Mend> {
  const loaders = await definitionsOf(context, history);
  const notices = loaders.flatMap((filed) => fileNotices(filed, names));
  if (!loaders.some(({ path }) => path)) {
    const kept = "from" in names ? `, with rename: {${names.from}: ${names.to}} while its source has the old one` : "";
    notices.push(`No file here defines this table. Give the definition that loads it the new name${kept}.`);
  }
  const about = { details: { note }, notices: [...new Set(notices)] };
  return {
    target: history.target,
    stager: (stage, staging) => stageRename(stage, history, staging, names, about),
    afterwards: (later, summary) => followRename(later, history, summary),
  };
}

function fileNotices({ name, path, definition }: FiledDefinition, names: Renaming): string[] {
  const conditions = "from" in names && definition?.deletedWhen?.toLowerCase().includes(names.from.toLowerCase());
  return [
    ...(path ? [`${path} is updated to match.`] : []),
    ...(conditions ? [`deleted_when in ${name} is SQL, which stays as it is: see whether it needs the new name.`] : []),
  ];
}

/** How to go on reading a history once a run has landed on it. */
export function historyAfter(
  history: HistoryOptions,
  { details: { renamed = {}, moved } }: PlanSummary,
): HistoryOptions {
  const olds = Object.entries(renamed).map(([name, to]) => ({ name, to }));
  const keyColumns = history.keyColumns?.map((name) => matchColumn(olds, name)?.to ?? name);
  return { ...history, target: moved?.to ?? history.target, keyColumns };
}

/** After a rename, or its undo, has landed. Any other run leaves the files alone. */
export async function followRename(
  context: Context,
  history: HistoryOptions,
  { details, target }: PlanSummary,
): Promise<void> {
  const { renamed, moved } = details;
  if (!renamed && !moved) return;
  try {
    for (const filed of await definitionsOf(context, { ...history, target })) {
      if (!filed.path) continue;
      const before = readDefinitionFile(filed.path);
      const after = moved
        ? setOption(before, "target", moved.to, filed.entry)
        : withColumnRenamed(
            before,
            Object.entries(renamed ?? {})[0] as [string, string],
            await namesInSource(context, filed),
            filed.entry,
          );
      if (after !== before) writeDefinitionFile(filed.path, after, true);
    }
  } catch (error) {
    const cause = `The rename has landed, but its definition was not updated. ${asRefusal(error).problems[0]?.cause}`;
    throw new Refusal(
      { code: "unwritable_file", cause, fix: "Put the new name into the definition by hand." },
      "failed",
    );
  }
}

/** A source that cannot be read is taken to have the new name. */
async function namesInSource(context: Context, { definition }: FiledDefinition): Promise<(name: string) => boolean> {
  const columns = definition && (await askSource(context, definition, "columns", (_, source) => source.columns));
  return (name) => Array.isArray(columns) && matchColumn(columns, name) !== undefined;
}
