import { onTestFinished } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import type { Context } from "../../src/commands/context.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { planUndo, undoUnattended } from "../../src/commands/undo.ts";
import { Refusal } from "../../src/refusal.ts";
import type { Warehouse } from "../../src/warehouse/warehouse.ts";
import { day, type Workshop, workshop } from "../history/engine/workshop.ts";
import { connectTo, neverAborted, type TestDatabase } from "../support/database.ts";
import { startProxy } from "../support/proxy.ts";

export const SOURCE = `CREATE TABLE $s.src AS SELECT n AS id, 'a' AS tier FROM generate_series(1, 6) n;`;
/** Keys 1 and 2 change, 3 goes and 7 comes. */
export const MOVE_ON = `UPDATE $s.src SET tier = 'b' WHERE id <= 2; DELETE FROM $s.src WHERE id = 3;
  INSERT INTO $s.src VALUES (7, 'a');`;
export const MOVED = { inserted: 1, updated: 2, deleted: 1 };

/** A target with one run, and a source that has moved on since. */
export async function scene(db: TestDatabase, setUp = "", options = {}) {
  const shop = await workshop(db, SOURCE + setUp, options);
  await shop.apply({ at: day(1) });
  await shop.exec(MOVE_ON);
  return shop;
}

/** All that a run writes, in a form that is equal for two schemas that went through the same runs. */
export async function stateOf(shop: Workshop) {
  const tables = await shop.lines(
    "SELECT relname FROM pg_class WHERE relnamespace = '$s'::regnamespace AND relkind IN ('r', 'p') AND relname <> 'src' ORDER BY 1",
  );
  const particular = "{token,recorded_at,target_schema,source,definition}";
  const parts = tables.map(
    (table) =>
      `SELECT '${table.replace(/_[0-9a-f]{8}$/, "")}', (to_jsonb(t) - '${particular}'::text[])::text FROM $s.${table} t`,
  );
  const columns =
    "SELECT 'column', attname::text FROM pg_attribute WHERE attrelid = to_regclass('$s.hist') AND attnum > 0 AND NOT attisdropped";
  return shop.lines(`${[columns, ...parts].join(" UNION ALL ")} ORDER BY 1, 2`);
}

async function reviewed(context: Context, planning) {
  const plan = await planning;
  try {
    return await applyPlan(context, plan);
  } finally {
    await plan.dispose(context);
  }
}

/** The four ways to write. */
export const ways = {
  "an unattended apply": (context: Context, shop: Workshop) =>
    applyUnattended(context, shop.definition(), { at: day(2) }),
  "a previewed apply": (context: Context, shop: Workshop) =>
    reviewed(context, planLoad(context, shop.definition(), { at: day(2) })),
  "an unattended undo": (context: Context, shop: Workshop) => undoUnattended(context, shop.definition()),
  "a previewed undo": (context: Context, shop: Workshop) => reviewed(context, planUndo(context, shop.definition())),
};

/** `applied`, or the code of the refusal. */
export async function outcomeOf(work: Promise<unknown>) {
  try {
    await work;
    return "applied";
  } catch (error) {
    if (error instanceof Refusal) return error.problems[0].code;
    throw error;
  }
}

/** Closed with the test. */
export async function connected(url: string) {
  const warehouse = await connectTo(url);
  onTestFinished(() => warehouse.close());
  return warehouse;
}

export async function proxied(url: string) {
  const proxy = await startProxy(url);
  onTestFinished(() => proxy.stop());
  return { proxy, warehouse: await connected(proxy.url) };
}

/** Another user's open transaction, in which `sql` has run. */
export async function holding(url: string, shop: Workshop, sql: string) {
  const warehouse = await connected(url);
  const run = (statements: string) =>
    warehouse.use("repl", neverAborted, (db) => db.script(statements.replaceAll("$s", shop.schema)));
  await run(`BEGIN; ${sql}`);
  const { rows } = await warehouse.use("repl", neverAborted, (db) => db.query("SELECT pg_backend_pid()"));
  return { pid: rows[0][0], run };
}

export async function sessionsWhere(db: TestDatabase, condition: string) {
  const others = "datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'";
  return (await db.rows(`SELECT FROM pg_stat_activity WHERE ${others} AND ${condition}`)).length;
}

/** The same warehouse, but `before` is awaited ahead of each statement. */
export function pausing(warehouse: Warehouse, before: (sql: string) => Promise<unknown>): Warehouse {
  const use: Warehouse["use"] = (lane, signal, work) =>
    warehouse.use(lane, signal, (db) => {
      for (const method of ["query", "script"]) {
        const send = db[method].bind(db);
        db[method] = (sql, ...rest) => before(sql).then(() => send(sql, ...rest));
      }
      return work(db);
    });
  return Object.assign(Object.create(warehouse), { use });
}
