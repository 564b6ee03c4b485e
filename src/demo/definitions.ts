/** The practice warehouse's ready definitions, by name. */
export const shopDefinitions = {
  customer: `# Changes are waiting, and so is a feed that lost many emails.
# For a backfill, press b, and give archive.customer_january_15 with the day in its comment.
target: dwh.customer_history
source: shop.customer
key_columns: [id]
inplace_columns: [newsletter]
ignore_columns: [visits]
`,
  product: `target: dwh.product_history
source: shop.product
key_columns: [sku]
layout: bis
`,
  supplier: `target: dwh.supplier_history
source: shop.supplier
key_columns: [supplier_id]
layout: datasqill
`,
  price_list: `# A replay of monthly snapshots. Each day of priced_on is one load.
target: dwh.price_history
source: archive.price_list
key_columns: [sku]
at_column: priced_on
`,
  orders: `# A log of events. Load it, move on a day, and see the late ones fall into place.
target: dwh.order_history
source: shop.order_log
key_columns: [order_id]
event_time: changed_at
event_order: [seq]
deleted_when: "op = 'D'"
`,
  subscription: `# Today's rows, each with the time of its last change.
target: dwh.subscription_history
source: shop.subscription
key_columns: [customer_id]
updated_at: updated_at
`,
} as const;

export type ShopDefinition = keyof typeof shopDefinitions;
