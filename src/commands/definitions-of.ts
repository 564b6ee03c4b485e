/** The definitions that load a history, and their sources, for the commands that may be given only its table's name. */
import { resolve } from "node:path";
import type { Definition, HistoryOptions } from "../definition/definition.ts";
import { findDefinitionFile } from "../definition/definition-files.ts";
import { historySettings, locateTarget, sourceRequest, type Target } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { describeSource, openSource } from "../source/open-source.ts";
import type { Source } from "../source/source.ts";
import { resolveTableName } from "../warehouse/catalog/table-name.ts";
import { Scratch } from "../warehouse/scratch.ts";
import { qualified } from "../warehouse/sql.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import { savedDefinitions, selectDefinitions } from "./definitions.ts";
import { demoDefinitions } from "./demo.ts";
import { unlessRefused } from "./last-definition.ts";

export interface FiledDefinition {
  readonly name: string;
  /** The practice warehouse's have none. */
  readonly path?: string;
  /** Its place among the file's definitions. */
  readonly entry: number;
  /** Undefined where it has no source. */
  readonly definition?: Definition;
}

/** The file that `history` came from first, then those under histories/ with the same target. */
export function definitionsOf(context: Context, history: HistoryOptions): Promise<FiledDefinition[]> {
  const place = history.locate?.("target").replace(/:\d+$/, "");
  const path = place && findDefinitionFile(place);
  const named = path ? selectDefinitions([path], []) : [];
  const saved = savedDefinitions(context.warehouse.info.embedded ? demoDefinitions() : []);
  const files = [...named, ...saved.filter((file) => !path || !file.path || resolve(file.path) !== resolve(path))];
  return context.warehouse.use("browse", context.signal, async (db) => {
    const tableOf = (typed: string): Promise<string | undefined> =>
      unlessRefused(resolveTableName(db, typed).then(qualified));
    const wanted = await tableOf(history.target);
    const found: FiledDefinition[] = [];
    for (const { name, path, histories, definitions } of files) {
      for (const [entry, { target }] of histories.entries())
        if ((await tableOf(target)) === wanted) found.push({ name, path, entry, definition: definitions[entry] });
    }
    return found;
  });
}

/** Asks a question of a definition's source, or of just its columns. Gives the refusal if it cannot be read. */
export async function askSource<T>(
  context: Context,
  definition: Definition,
  part: "rows" | "columns",
  ask: (db: Connection, source: Source, target: Target) => Promise<T> | T,
): Promise<T | Refusal> {
  if (definition.source.kind === "files" && definition.source.paths.includes("-"))
    return new Refusal({ code: "bad_source", cause: "It is standard input.", fix: "" });
  context.progress("Reading the source");
  const work = async (db: Connection): Promise<T> => {
    const target = await locateTarget(db, definition);
    await db.script(historySettings(target.timeZone));
    const scratch = new Scratch();
    const request = sourceRequest(definition, {}, target, scratch, context.progress);
    const answer = await ask(
      db,
      await (part === "rows" ? openSource : describeSource)(db, definition, request),
      target,
    );
    await scratch.drop(db);
    return answer;
  };
  try {
    return await context.warehouse.use("plan", context.signal, (db) => db.transaction(() => work(db)));
  } catch (error) {
    if (error instanceof Refusal && !error.has("cancelled")) return error;
    throw error;
  }
}
