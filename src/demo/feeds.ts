/** Sources that carry their own times. Those are never in the future, so these move with the real clock. */
import { literal } from "../warehouse/sql.ts";
import { pick, roll, type Step } from "./chance.ts";

const carrier = pick("DHL, DPD, Omniva, Royal Mail", "order_id", "carrier");
const amount = `round(10 + ${roll("order_id", "amount")} * 240) - 0.05`;
const addEvents = "INSERT INTO shop.order_log (order_id, op, changed_at, status, amount, carrier)";
const lastEvents =
  "(SELECT DISTINCT ON (order_id) * FROM shop.order_log ORDER BY order_id, changed_at DESC, seq DESC) last";
const plans = "monthly, monthly, quarterly, yearly";

/** Packing is reported late for one order in five: here it is not known yet. */
const packedOnTime = `${roll("order_id", "late")} >= 0.2`;

export function createFeedsSql(now: Date): string {
  const today = `date_trunc('hour', ${literal(now.toISOString())}::timestamptz)`;
  const cancelled = `${roll("order_id", "cancelled")} < 0.05`;
  return `
    CREATE TABLE shop.order_log (
      seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, op char(1) NOT NULL, changed_at timestamptz NOT NULL,
      order_id integer NOT NULL, status text, amount numeric(8,2), carrier text);
    COMMENT ON TABLE shop.order_log IS 'A log of changes to orders, some of which arrive late. Load it with the definition orders.';
    ${addEvents}
      SELECT order_id, op, at, status, CASE WHEN op <> 'D' THEN ${amount} END, CASE WHEN hours >= 30 THEN ${carrier} END
      FROM generate_series(5001, 5300) order_id,
        LATERAL (VALUES
          (1, 'I', 'placed', 0, true), (2, 'D', NULL, 1, ${cancelled}),
          (3, 'U', 'paid', CASE WHEN ${roll("order_id", "card")} < 0.3 THEN 0 ELSE 3 END, NOT ${cancelled}),
          (4, 'U', 'packed', 20, NOT ${cancelled} AND ${packedOnTime}),
          (5, 'U', 'shipped', 30, NOT ${cancelled}), (6, 'U', 'delivered', 80, NOT ${cancelled})
        ) event (stage, op, status, hours, happened),
        LATERAL (SELECT ${today} + (hours - 2 * (5301 - order_id)) * interval '1 hour') timed (at)
      WHERE happened AND at < ${today} ORDER BY at, order_id, stage;

    CREATE TABLE shop.subscription (
      customer_id integer PRIMARY KEY, plan text NOT NULL, boxes integer NOT NULL, updated_at timestamptz NOT NULL);
    COMMENT ON TABLE shop.subscription IS 'Today''s subscriptions, each with the time of its last change. Load it with the definition subscription.';
    INSERT INTO shop.subscription
      SELECT id, ${pick(plans, "id", "plan")}, 1 + floor(${roll("id", "boxes")} * 3),
        ${today} - ceil(1 + ${roll("id", "updated")} * 300000) * interval '1 minute'
      FROM generate_series(10, 2000, 10) id;
    ANALYZE shop.order_log, shop.subscription`;
}

export function moveOrders(step: Step): Record<string, string> {
  return {
    "reported as packed, late": `${addEvents}
      SELECT order_id, 'U', min(changed_at) + (max(changed_at) - min(changed_at)) / 2, 'packed', max(amount), NULL
      FROM shop.order_log WHERE status IN ('paid', 'packed', 'shipped') GROUP BY order_id HAVING array_agg(status ORDER BY seq) = '{paid,shipped}'
      ORDER BY order_id DESC LIMIT 5`,
    cancelled: `INSERT INTO shop.order_log (order_id, op, changed_at)
      SELECT order_id, 'D', now() FROM ${lastEvents} WHERE status = 'placed' ORDER BY order_id LIMIT 1`,
    "moved on": `${addEvents}
      SELECT order_id, 'U', now(), next, amount, CASE WHEN next IN ('shipped', 'delivered') THEN ${carrier} END
      FROM ${lastEvents}, LATERAL (SELECT CASE status WHEN 'placed' THEN 'paid' WHEN 'packed' THEN 'shipped'
        WHEN 'paid' THEN CASE WHEN ${packedOnTime} THEN 'packed' ELSE 'shipped' END WHEN 'shipped' THEN 'delivered' END) stage (next)
      WHERE next IS NOT NULL AND ${roll("order_id", "moves", step)} < 0.7 ORDER BY order_id`,
    placed: `${addEvents} SELECT order_id, 'I', now(), 'placed', ${amount}, NULL
      FROM (SELECT max(order_id) FROM shop.order_log) known (highest), generate_series(highest + 1, highest + 12) order_id`,
  };
}

export function moveSubscriptions(step: Step): Record<string, string> {
  const few = (what: string, count: number): string =>
    `WHERE customer_id IN (SELECT customer_id FROM shop.subscription ORDER BY ${roll("customer_id", what, step)} LIMIT ${count})`;
  const earlierToday = `now() - ceil(${roll("customer_id", "hour", step)} * 600) * interval '1 minute'`;
  return {
    started: `INSERT INTO shop.subscription SELECT customer_id, ${pick(plans, "customer_id", "plan")}, 1, ${earlierToday}
      FROM (SELECT max(customer_id) + 1 FROM shop.subscription) next (customer_id)`,
    ended: `DELETE FROM shop.subscription ${few("end", 1)}`,
    "changed plan": `UPDATE shop.subscription SET plan = CASE plan WHEN 'yearly' THEN 'monthly' ELSE 'yearly' END,
      updated_at = CASE WHEN ${earlierToday} > updated_at THEN ${earlierToday} ELSE now() END ${few("plan", 6)}`,
    "changed with no new updated_at": `UPDATE shop.subscription SET boxes = boxes + 1 ${few("boxes", 1)}`,
  };
}
