import type { Context } from "../commands/context.ts";
import { describeTable } from "../commands/describe.ts";
import { listTables, type TableEntry } from "../commands/tables.ts";
import { completeCommand } from "./complete-command.ts";
import { completeSql } from "./complete-sql.ts";
import type { Names } from "./completion-names.ts";
import type { Completion } from "./editor-state.ts";

/** Completes SQL and commands. It reads the catalog when first asked, and keeps it until told that it may have changed. */
export class Completer {
  private tables: readonly TableEntry[] | undefined;
  private readonly columns = new Map<string, readonly string[]>();

  forget(): void {
    this.tables = undefined;
    this.columns.clear();
  }

  /** What the catalog cannot tell, because a name is mistyped or the server is away, is simply not offered. */
  async complete(context: Context, text: string, cursor: number): Promise<Completion> {
    const names: Names = {
      demo: context.warehouse.info.embedded,
      tables: async () => {
        this.tables ??= await listTables(context).catch(() => undefined);
        return this.tables ?? [];
      },
      columns: async (table) => {
        if (!this.columns.has(table)) {
          const found = await describeTable(context, table).catch(() => undefined);
          if (found)
            this.columns.set(
              table,
              found.columns.map(({ name }) => name),
            );
        }
        return this.columns.get(table) ?? [];
      },
    };
    const line = /(?:^|\n)\s*(\\[^\n]*)$/.exec(text.slice(0, cursor))?.[1];
    const { typed, candidates } = await (line === undefined
      ? completeSql(names, text, cursor)
      : completeCommand(names, line));
    const distinct = new Map(candidates.map((candidate) => [candidate.text, candidate]));
    return { text, start: cursor - typed.length, candidates: [...distinct.values()] };
  }
}
