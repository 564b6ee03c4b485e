/** The practice warehouse's ready definitions, by name. The board shows each one's comment. */
export const shopDefinitions = {
  customer: `# \`enter\` previews the waiting changes. A feed has lost many emails: there, \`c\` finds them and \`x\` leaves them out.
# Press \`t\` and type \`Kask\` for a timeline, where \`e\` corrects a version. \`T\` and \`b\` chart the tiers.
target: dwh.customer_history
source: shop.customer
key_columns: [id]
inplace_columns: [newsletter]
ignore_columns: [visits]
`,
  product: `# Run 2 had the garden prices in cents. \`T\`, \`s\` and \`price\` show the spike.
# \`r\` lists the runs, where \`x\` retracts that one and keeps those after it.
target: dwh.product_history
source: shop.product
key_columns: [sku]
layout: bis
`,
  supplier: `# \`a\` applies this load, and \`u\` undoes it. \`V\` lists the changes of a period, and \`e\` there makes a page of them.
# \`tab\` leads to shop.store, which has no history yet, and to a copy in archive to backfill from.
target: dwh.supplier_history
source: shop.supplier
key_columns: [supplier_id]
layout: datasqill
`,
  price_list: `# A replay of monthly snapshots: each day of priced_on is one load.
# \`enter\` previews it, and \`L\` there lists the loads.
target: dwh.price_history
source: archive.price_list
key_columns: [sku]
at_column: priced_on
`,
  orders: `# A log of events. \`a\` loads it, and \`N\` moves on a day.
# \`enter\` then shows late events, and \`t\` how each falls into place.
target: dwh.order_history
source: shop.order_log
key_columns: [order_id]
event_time: changed_at
event_order: [seq]
deleted_when: "op = 'D'"
`,
  subscription: `# Each row has the time of its last change. \`a\` loads it, and \`N\` moves on a day.
# \`enter\` then shows each change at its own time, and \`f\` finds the one that had none.
target: dwh.subscription_history
source: shop.subscription
key_columns: [customer_id]
updated_at: updated_at
`,
  employee: `# Kept by hand, with overlaps and copies. \`c\` checks it, and \`r\` there previews the repair.
# \`M\` merges equal versions, renames a column or erases a key.
target: dwh.employee_history
source: shop.employee
key_columns: [employee_id]
columns: { is_current: is_current }
`,
} as const;

export type ShopDefinition = keyof typeof shopDefinitions;
