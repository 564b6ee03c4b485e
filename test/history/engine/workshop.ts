import { applyUnattended } from "../../../src/commands/apply.ts";
import { planLoad } from "../../../src/commands/plan.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import type { LoadOptions } from "../../../src/history/patch/summary.ts";
import { Refusal } from "../../../src/refusal.ts";
import { cluster, type TestDatabase } from "../../support/database.ts";

/** A fresh schema with a definition from its table `src` to its table `hist`. In SQL, `$s` stands for the schema. */
export async function workshop(db: TestDatabase, setUp = "", base: Record<string, unknown> = {}) {
  const schema = await db.schema();
  const fill = (sql: string) => sql.replaceAll(/\$s\b/g, schema);
  if (setUp) await db.exec(fill(setUp));
  // On a cluster, each table that Citus lets be distributed by its id is.
  for (const table of cluster ? ["src", "dated", "hist"] : []) {
    await db.exec(`SELECT create_distributed_table('${schema}.${table}', 'id')`).catch(() => {});
  }
  const definition = (more: Record<string, unknown> = {}) => {
    const source = "query" in { ...base, ...more } ? {} : { source: "$s.src" };
    const options = { target: "$s.hist", ...source, key_columns: ["id"], ...base, ...more };
    return parseDefinitions(fill(JSON.stringify(options)), {}).definitions[0];
  };
  return {
    schema,
    definition,
    exec: (sql: string) => db.exec(fill(sql)),
    rows: (sql: string) => db.rows(fill(sql)),
    /** Each row as one line of its values, with NULL as `-`. */
    lines: async (sql: string) => (await db.rows(fill(sql))).map((row) => row.map((cell) => cell ?? "-").join(" ")),
    apply: async (options: LoadOptions = {}, more = {}, force = true) =>
      (await applyUnattended(db.context(), definition(more), options, { force })).summary,
    plan: (options: LoadOptions = {}, more = {}) => planLoad(db.context(), definition(more), options),
    undo: async () => (await undoUnattended(db.context(), definition())).summary,
    /** Every row and column, audit columns included. */
    dump: () => db.rows(`SELECT t::text FROM ${schema}.hist t ORDER BY 1`),
  };
}

export type Workshop = Awaited<ReturnType<typeof workshop>>;

export async function refusal(work: Promise<unknown>) {
  const outcome = await work.catch((error) => error);
  if (!(outcome instanceof Refusal)) throw outcome instanceof Error ? outcome : new Error("It was not refused.");
  return { codes: outcome.problems.map((problem) => problem.code), message: outcome.message };
}

export const day = (number: number) => `2024-01-${String(number).padStart(2, "0")}`;

/** Each version as its columns, and the days of the month on which it starts and ends. */
export const history = (shop: Workshop, columns = "id, v") =>
  shop.lines(
    `SELECT ${columns}, extract(day FROM valid_from), extract(day FROM valid_to) FROM $s.hist ORDER BY id, valid_from`,
  );
