import { applyUnattended } from "../commands/apply.ts";
import type { Context } from "../commands/context.ts";
import { parseDefinitions } from "../definition/parse.ts";
import type { Access, Connection } from "../warehouse/warehouse.ts";
import { type ShopDay, shopDays } from "./calendar.ts";
import { breakEmailsSql, copyCustomersSql, customerStories } from "./customers.ts";
import { shopDefinitions } from "./definitions.ts";
import { gardenPricesSql, notePricesSql } from "./goods.ts";
import { createShop, moveShop } from "./shop.ts";

/** Enough trade since the last load for a preview with every kind of change. */
const waitingDays = 12;

/** That of the products' second load. */
const monthInCents = 4;

/** Lives through the shop's last year and loads it as it goes, so that its ledger and undo data are real. */
export async function buildDemo(access: Access, now: Date): Promise<void> {
  const write = (work: (db: Connection) => Promise<void>): Promise<void> =>
    access.warehouse.use("plan", access.signal, (db) => db.transaction(() => work(db)));
  const context: Context = {
    warehouse: access.warehouse,
    signal: access.signal,
    progress: (): void => {},
    confirm: async (): Promise<boolean> => true,
    recorder: { recordOutcome: (): void => {} },
  };
  access.progress("Opening the practice shop");
  await write(createShop);
  for (const day of shopDays(now)) {
    access.progress(`Recording the practice shop's history: ${day.date}`);
    await write((db) => liveUntil(db, day));
    for (const definition of day.loads.flatMap((name) => parseDefinitions(shopDefinitions[name]).definitions)) {
      await applyUnattended(context, definition, { at: `${day.date} 00:00` }, { force: false });
    }
    if (day.month === monthInCents) await write((db) => db.script(gardenPricesSql("euros")));
  }
  await write(async (db) => {
    await moveShop(db, waitingDays);
    await db.script(breakEmailsSql);
    // As if each load had run on its own day.
    await db.script("UPDATE dwh.yore_runs SET recorded_at = at + interval '6 hours'");
    const tables = await db.query(
      "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname IN ('shop', 'archive', 'dwh')",
    );
    await db.script(`ANALYZE ${tables.rows.flat().join(", ")}`);
  });
}

async function liveUntil(db: Connection, day: ShopDay): Promise<void> {
  if (day.daysSinceLast > 0) await moveShop(db, day.daysSinceLast);
  if (day.copied) await db.script(copyCustomersSql(day.date));
  if (day.month !== undefined) await db.script(`${customerStories[day.month] ?? ""}; ${notePricesSql(day.date)}`);
  if (day.month === monthInCents) await db.script(gardenPricesSql("cents"));
}
