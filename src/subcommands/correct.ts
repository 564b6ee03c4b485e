import type { Context } from "../commands/context.ts";
import { correctionOf } from "../commands/correct.ts";
import type { Definition, HistoryOptions } from "../definition/definition.ts";
import { keyFromWords, openHistory } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { namedFile, namedHistory } from "./definitions.ts";
import { saveOrRunMend } from "./mend.ts";
import { usageRefusal } from "./parse.ts";
import type { Call } from "./subcommand.ts";

/** A table's name has no definition, and a definition that only reads has no source. */
function definitionOf(call: Call, { target }: HistoryOptions): Definition | undefined {
  try {
    return namedFile(call).definitions.find((definition) => definition.target === target);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Each key takes as many words as the key has columns. */
async function namedKeys(context: Context, history: HistoryOptions, words: readonly string[]): Promise<Cell[][]> {
  if (words.length === 0) return [];
  const { keyColumns } = await context.warehouse.use("browse", context.signal, (db) => openHistory(db, history));
  const size = words.length % keyColumns.length === 0 ? keyColumns.length : words.length;
  return Array.from({ length: words.length / size }, (_, index) =>
    keyFromWords(keyColumns, words.slice(index * size, (index + 1) * size)),
  );
}

export async function correct(call: Call): Promise<number> {
  const { from, to, set = [], setSql = [], like, move, where, leaveOut, note } = call.flags;
  if (from === undefined) {
    throw usageRefusal("There is no --from.", "Say when the correction starts: a time, or start for all versions.");
  }
  const named = namedHistory(call);
  const history = { ...definitionOf(call, named), ...named };
  const keys = await namedKeys(await call.connect(), history, call.args.slice(1));
  const what = { set: [...set, ...setSql], delete: call.flags.delete, like, move };
  await saveOrRunMend(call, correctionOf(history, { keys, where, from, to, ...what, leaveOut, note }));
  return 0;
}
