import type { HistoryOptions } from "../definition/definition.ts";
import { type Disputes, type RepairOptions, readDisputes, readHistory, stageRepair } from "../history/index.ts";
import { displayKey } from "../text/cell.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";
import { definitionsOf } from "./definitions-of.ts";
import type { Mend } from "./mend.ts";

/** Mends all that `check` finds. With nothing to mend, planning it is refused as `nothing_to_repair`. */
export async function repairing(context: Context, history: HistoryOptions, options: RepairOptions = {}): Promise<Mend> {
  // Only a definition that was named says what to ignore: another of the same table may be for a few keys.
  const [named] = options.merge && history.locate ? await definitionsOf(context, history) : [];
  const repair = { definition: named?.definition, ...options };
  return { target: history.target, stager: (stage, staging) => stageRepair(stage, history, staging, repair) };
}

/** The rows of one key and start that disagree. */
export function disputes(context: Context, history: HistoryOptions): Promise<Disputes> {
  context.progress("Looking for rows that disagree");
  return readHistory(context, "read", history, readDisputes);
}

/** The rows that one key has for one start. */
export interface Dispute {
  /** For people. */
  readonly key: string;
  readonly columns: readonly string[];
  readonly sides: readonly { readonly mark: string; readonly values: readonly Cell[] }[];
}

/** More than anyone settles at one sitting. */
const MOST_SIDES = 1000;

export async function firstDisputes(
  context: Context,
  history: HistoryOptions,
): Promise<{ count: number; first: Dispute[] }> {
  const { count, keyColumns, rows } = await disputes(context, history);
  const columns = rows.fields.slice(2).map(({ name }) => name);
  const found = new Map<Cell | undefined, Dispute>();
  for (const [number, mark, ...values] of count > 0 ? await rows.page(context, 0, MOST_SIDES) : []) {
    const key = displayKey(
      keyColumns,
      keyColumns.map((name) => values[columns.indexOf(name)] ?? null),
    );
    found.set(number, { key, columns, sides: [...(found.get(number)?.sides ?? []), { mark: String(mark), values }] });
  }
  return { count, first: [...found.values()].filter(({ sides }) => sides.length > 1) };
}
