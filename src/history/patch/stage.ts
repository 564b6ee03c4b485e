import type { Scratch } from "../../warehouse/scratch.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** Makes ANALYZE quick. */
export const FEW_SAMPLES = "SET LOCAL default_statistics_target = 10";

/** Where a plan is worked out: one transaction, its temporary tables, and the statements that filled them. */
export class Stage {
  readonly statements: string[] = [];

  constructor(
    readonly db: Connection,
    readonly scratch: Scratch,
    readonly progress: Access["progress"],
  ) {}

  async run(sql: string): Promise<number> {
    const { rowCount } = await this.db.query(sql);
    this.statements.push(sql);
    return rowCount;
  }

  /** Without statistics on the columns that it is joined by, the server guesses a table's size and ignores indexes. */
  async table(purpose: string, select: string, joinedBy: readonly string[] = []): Promise<Staged> {
    const name = this.scratch.sql(purpose);
    const count = await this.run(`CREATE TABLE ${name} AS\n${select}`);
    if (joinedBy.length > 0) await this.analyse(name, joinedBy);
    return { name, count };
  }

  analyse(table: string, columns: readonly string[]): Promise<void> {
    return this.db.script(`${FEW_SAMPLES}; ANALYZE ${table} (${columns.join(", ")})`);
  }

  /** Steers the server's planner for some statements, whose estimates it cannot know. */
  async withSettings<T>(settings: Readonly<Record<string, string>>, work: () => Promise<T>): Promise<T> {
    if (Object.keys(settings).length === 0) return work();
    const set = (value: (name: string) => string): Promise<void> =>
      this.db.script(
        Object.keys(settings)
          .map((name) => `SET LOCAL ${name} = ${value(name)}`)
          .join("; "),
      );
    await set((name) => String(settings[name]));
    const result = await work();
    await set(() => "DEFAULT");
    return result;
  }

  /** Staged tables have no index, so in a join of them one wrong estimate would make a nested loop take hours. */
  withoutNestedLoops<T>(work: () => Promise<T>): Promise<T> {
    return this.withSettings({ enable_nestloop: "off" }, work);
  }

  /** Work that may be taken back: a throw leaves no table and no statement behind. */
  async attempt<T>(work: () => Promise<T>): Promise<T> {
    const kept = this.statements.length;
    try {
      return await this.db.savepoint(work);
    } catch (error) {
      this.statements.length = kept;
      throw error;
    }
  }
}

export interface Staged {
  /** As SQL. */
  readonly name: string;
  readonly count: number;
}

/**
 * A subquery that the server works out by itself. Merged into a larger query, a join of two wide tables could hand on
 * both sides' columns, and a row in memory holds 1,664 at most.
 */
export function fenced(select: string): string {
  return `(${select} OFFSET 0)`;
}

/** Like `fenced`, where staged rows meet the source or the target: Citus too runs it by itself, first. */
export function readFirst(select: string): string {
  return `(WITH first AS MATERIALIZED (${select}) SELECT * FROM first)`;
}
