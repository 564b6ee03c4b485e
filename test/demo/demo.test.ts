import { beforeAll, expect, test } from "vitest";
import { browseRows } from "../../src/commands/browse.ts";
import { check } from "../../src/commands/check.ts";
import { advanceDemo, demoDefinitions } from "../../src/commands/demo.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { runs } from "../../src/commands/runs.ts";
import { listTables } from "../../src/commands/tables.ts";
import { findKeys, timeline } from "../../src/commands/timeline.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { shopDays } from "../../src/demo/calendar.ts";
import { ensureDemo } from "../../src/demo/ensure-demo.ts";
import { nextDay } from "../../src/demo/shop.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";

const db = useDatabase();
const customers = { target: "dwh.customer_history" };
const builtOn = new Date("2025-03-20T10:00Z");

async function preview(name: string, options = {}, overrides = {}) {
  const { yaml } = demoDefinitions().find((ready) => ready.name === name);
  const plan = await planLoad(db.context(), parseDefinitions(yaml, { overrides }).definitions[0], options);
  await plan.dispose(db.context());
  expect([plan.summary.blockers, plan.summary.guards]).toEqual([[], []]);
  return plan.summary;
}

beforeAll(async () => {
  const progress = (step: string) => {
    if (step.includes("2024-05")) throw new Error("interrupted");
  };
  await expect(ensureDemo(db.context({ progress }), builtOn)).rejects.toThrow("interrupted");
  await ensureDemo(db.context(), builtOn);
}, 120_000);

test("an interrupted build starts over, and a finished one is kept", async () => {
  const before = await runs(db.context(), customers);
  expect([before.length, before.at(-1)?.at.slice(0, 10)]).toEqual([14, "2024-03-01"]);
  await ensureDemo(db.context());
  expect(await runs(db.context(), customers)).toEqual(before);
});

test("it has a sound history in three layouts, and a table with none", async () => {
  const all = await listTables(db.context(), { pattern: "*_history" });
  const histories = all.filter(({ name }) => name !== "employee_history");
  expect(histories.map(({ layout }) => layout)).toEqual(["standard", "bis", "datasqill"]);
  for (const { name } of histories) {
    expect(await check(db.context(), { target: `dwh.${name}` })).toMatchObject({ findings: [], notices: [] });
  }
  expect(await (await browseRows(db.context(), { schema: "shop", name: "store" })).count(db.context())).toBe(40);
});

test("a customer is found by a former name, and has a gap", async () => {
  const [{ key }] = (await findKeys(db.context(), customers, "mari kask")).matches;
  const { versions } = await timeline(db.context(), customers, key);
  expect(versions.map(({ reasonEnd }) => reasonEnd)).toEqual(["U", "U", "D", "U", null]);
});

test("its ready definitions have changes waiting, a backfill and a replay", async () => {
  const { counts, changedColumns } = await preview("customer");
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
  expect(changedColumns[0]?.column).toBe("email");
  expect([(await preview("product")).writes, (await preview("supplier")).writes]).toEqual([true, true]);
  const january = await preview("customer", { at: "2025-01-15" }, { source: "archive.customer_january_15" });
  expect(january).toMatchObject({ backfill: true, writes: true, presentChanges: 0 });
  expect((await preview("price_list")).loads).toHaveLength(13);
});

test("it has a history to repair, and a load to retract", async () => {
  const { findings, repairable } = await check(db.context(), {
    target: "dwh.employee_history",
    keyColumns: ["employee_id"],
  });
  expect(findings.map(({ code }) => code)).toEqual(expect.arrayContaining(["overlap", "open_twice", "wrong_flag"]));
  expect([repairable, (await preview("employee")).writes]).toEqual([true, false]);
  const dear = (table: string) => `SELECT DISTINCT category FROM ${table} WHERE price > 1000`;
  expect([await db.rows(dear("dwh.product_history")), await db.rows(dear("shop.product"))]).toEqual([[["Garden"]], []]);
});

test("the next day mends the email feed", async () => {
  const told = await db.warehouse.use("plan", neverAborted, nextDay);
  expect(told).toMatch(/Customers: .*joined.*brought back \d+ emails/);
  expect((await preview("customer")).changedColumns[0]?.column).toBe("tier");
});

test("a shop of the first format gains the sources that carry their own times, and keeps its history", async () => {
  const before = await runs(db.context(), customers);
  await db.exec(
    "DROP TABLE shop.order_log, shop.subscription, shop.employee, dwh.employee_history; COMMENT ON SCHEMA practice IS 'yore practice shop, format 1'",
  );
  await ensureDemo(db.context(), builtOn);
  expect(await runs(db.context(), customers)).toEqual(before);
  expect(await db.rows("SELECT DISTINCT op FROM shop.order_log ORDER BY 1")).toEqual([["D"], ["I"], ["U"]]);
});

test("each next day brings late events and new times, none of them in the future", async () => {
  const late = `SELECT count(*) FROM shop.order_log e
    WHERE EXISTS (SELECT FROM shop.order_log WHERE order_id = e.order_id AND seq < e.seq AND changed_at > e.changed_at)`;
  for (const expected of ["5", "10"]) {
    expect(await db.warehouse.use("plan", neverAborted, nextDay)).toMatch(
      /Orders: 5 .*late.*Subscriptions: .*6 changed plan/,
    );
    expect(await db.rows(late)).toEqual([[expected]]);
  }
  const times = "SELECT changed_at FROM shop.order_log UNION ALL SELECT updated_at FROM shop.subscription";
  expect(await db.rows(`SELECT max(changed_at) <= now() FROM (${times}) t`)).toEqual([["t"]]);
});

test("only the practice warehouse is moved on", async () => {
  const moved = advanceDemo(db.context());
  if (realServer) await expect(moved).rejects.toThrow("Only the practice warehouse");
  else expect(await moved).toContain("A day has passed.");
});

test("on any day, the January copy lies between two loads, and all lies in the past", () => {
  for (let day = 0; day < 731; day++) {
    const now = new Date(Date.UTC(2027, 0, 1 + day));
    const days = shopDays(now);
    const copy = days.findIndex(({ copied }) => copied);
    expect(copy > 0 && copy < days.length - 1 && days.slice(1).every((one) => one.daysSinceLast > 0)).toBe(true);
    expect(days.map(({ month }) => month)).toContain(11);
    expect(Date.parse(days.at(-1).date)).toBeLessThan(now.getTime());
  }
});
