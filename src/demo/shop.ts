import { counted, formatCount } from "../text/count.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import { chanceSql, type Step } from "./chance.ts";
import { createCustomersSql, mendEmailsSql, moveCustomers } from "./customers.ts";
import { moveOrders, moveSubscriptions } from "./feeds.ts";
import { createGoodsSql, moveProducts, moveStores, moveSuppliers } from "./goods.ts";
import { placesSql } from "./places.ts";

/** Replaces whatever an interrupted build left. */
export async function createShop(db: Connection): Promise<void> {
  await db.script(`
    DROP SCHEMA IF EXISTS practice, shop, archive, dwh CASCADE;
    CREATE SCHEMA practice; CREATE SCHEMA shop; CREATE SCHEMA archive; CREATE SCHEMA dwh;
    CREATE SEQUENCE practice.step;
    ${chanceSql} ${placesSql} ${createCustomersSql} ${createGoodsSql}`);
}

type Movers = Readonly<Record<string, (step: Step) => Record<string, string>>>;

const snapshots: Movers = {
  Customers: moveCustomers,
  Products: moveProducts,
  Suppliers: moveSuppliers,
  Stores: moveStores,
};

/** Lets some days of trade happen to the source tables, and tells what happened in a sentence a table. */
export async function moveShop(db: Connection, days: number, movers: Movers = snapshots): Promise<string[]> {
  const { rows } = await db.query("SELECT nextval('practice.step')");
  const step = { number: Number(rows[0]?.[0]), days };
  const sentences: string[] = [];
  for (const [subject, move] of Object.entries(movers)) {
    const events: string[] = [];
    for (const [event, sql] of Object.entries(move(step))) {
      const { rowCount } = await db.query(sql);
      if (rowCount > 0) events.push(`${formatCount(rowCount)} ${event}`);
    }
    if (events.length > 0) sentences.push(`${subject}: ${events.join(", ")}.`);
  }
  return sentences;
}

/** The next day, on which the broken email feed works again. */
export async function nextDay(db: Connection): Promise<string> {
  const { rowCount: mended } = await db.query(mendEmailsSql);
  const sentences = await moveShop(db, 1, { ...snapshots, Orders: moveOrders, Subscriptions: moveSubscriptions });
  if (mended > 0) sentences.push(`The feed brought back ${counted(mended, "email")}.`);
  return ["A day has passed.", ...sentences].join(" ");
}
