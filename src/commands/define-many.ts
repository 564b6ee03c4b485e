import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToSave } from "../definition/definition-files.ts";
import { type Problem, Refusal } from "../refusal.ts";
import { joinWords } from "../text/words.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { displayName, type TableName } from "../warehouse/sql.ts";
import { suggestAdoption } from "./adopt.ts";
import type { Context } from "./context.ts";
import { define, fileName, type Suggested, savedTargets, spelling, suggestTarget } from "./define.ts";
import { saveDefinition, savedDefinitions } from "./definitions.ts";
import { atSource } from "./examine/examine-source.ts";
import { listTables } from "./tables.ts";

/** What became of one table, or of one dbt snapshot. */
export type Outcome = { readonly subject: string } & (
  | (Suggested & { readonly status: "defined"; readonly path?: string })
  /** It needs no definition. */
  | { readonly status: "skipped"; readonly reason: string }
  | { readonly status: "failed"; readonly problem: Problem }
);

export interface ManyOptions {
  /** True for ./histories, or a folder. No file is ever replaced. */
  readonly save?: boolean | string;
  /** A name in which * stands for each table's: `dwh.*_history`. */
  readonly target?: string;
  /** The database that has the tables. */
  readonly sourceDb?: string;
  /** Told of each outcome as it comes. */
  each?(outcome: Outcome): void | Promise<void>;
}

/** A definition with a verified key for each table. One that cannot be done stops no other. */
export async function defineMany(
  context: Context,
  tables: readonly TableName[],
  options: ManyOptions = {},
): Promise<Outcome[]> {
  const { sourceDb } = options;
  const taken = new Set(savedTargets().keys());
  const definedAs = new Map(
    savedDefinitions().flatMap(({ name, definitions }) =>
      definitions.flatMap(({ source, sourceDb: db }) =>
        source.kind === "table" && db === sourceDb ? [[spelling(source.name), name]] : [],
      ),
    ),
  );
  const listed = await atSource(context, sourceDb, (there) => listTables(there));
  const histories = new Set(listed.filter(({ layout }) => layout).map(displayName));
  const byName = new Map(tables.map((table) => [displayName(table), table]));
  const subjects = [...byName].map(([subject, table]) => ({ ...table, subject }));
  return defineEach(context, subjects, options, async ({ subject, schema, name }) => {
    if (name === "yore_runs") return "It is yore's ledger.";
    if (histories.has(subject)) return "It is a history.";
    if (definedAs.has(subject)) return `It is the source of ${definedAs.get(subject)} already.`;
    const adoption = sourceDb ? undefined : await suggestAdoption(context, subject);
    if (adoption?.isHistory) return `It looks like a history. To adopt it: \`yore define ${joinWords([subject])}\``;
    const pattern = options.target === undefined ? undefined : parseTableName(options.target);
    const target = pattern
      ? displayName({ schema: pattern.schema ?? schema, name: pattern.name.replace("*", () => name) })
      : await suggestTarget(context, subject, { sourceDb, taken });
    if (taken.has(target)) {
      const cause = `Another definition has the target ${target}.`;
      throw new Refusal({ code: "target_taken", cause, fix: "Define this table alone, with another --target." });
    }
    const made = await define(context, {
      source: subject,
      stated: { target, ...(sourceDb && { source_db: sourceDb }) },
    });
    taken.add(target);
    return made;
  });
}

/** `work` gives a definition, or the reason that none is needed. */
export async function defineEach<T extends { readonly subject: string; readonly schema: string }>(
  context: Context,
  items: readonly T[],
  { save, each }: ManyOptions,
  work: (item: T) => Promise<Suggested | string>,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const names = new Set<string>();
  const pathOf = (name: string): string => (typeof save === "string" ? join(save, `${name}.yaml`) : pathToSave(name));
  async function attempt(item: T): Promise<Outcome> {
    const { subject, schema } = item;
    try {
      const made = await work(item);
      if (typeof made === "string") return { subject, status: "skipped", reason: made };
      // In lower case, as some file systems tell no case apart.
      const isFree = (name: string): boolean => !names.has(name.toLowerCase()) && !(save && existsSync(pathOf(name)));
      const name = [made.name, fileName(`${schema}_${made.name}`)].find(isFree);
      if (name === undefined) {
        const cause = `${pathOf(made.name)} exists already.`;
        throw new Refusal({ code: "file_exists", cause, fix: "Rename that file, or save in another folder." });
      }
      names.add(name.toLowerCase());
      return {
        ...made,
        subject,
        status: "defined",
        name,
        path: save ? saveDefinition(pathOf(name), made.yaml) : undefined,
      };
    } catch (error) {
      if (!(error instanceof Refusal) || context.signal.aborted) throw error;
      return { subject, status: "failed", problem: error.problems[0] as Problem };
    }
  }
  for (const [index, item] of items.entries()) {
    context.progress(`Defining ${item.subject}, ${index + 1} of ${items.length}`);
    const outcome = await attempt(item);
    outcomes.push(outcome);
    await each?.(outcome);
  }
  return outcomes;
}
