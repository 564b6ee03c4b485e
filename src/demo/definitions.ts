/** The practice warehouse's ready definitions, by name. */
export const shopDefinitions = {
  customer: `# Changes are waiting, and so is a feed that lost many emails.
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
  customer_january: `# A backfill. Press b, and give the 15 January of the source's comment (--at).
target: dwh.customer_history
source: archive.customer_january_15
key_columns: [id]
inplace_columns: [newsletter]
ignore_columns: [visits]
`,
  price_list: `# A replay of monthly snapshots. Press b, and give priced_on as the time column (--at-column).
target: dwh.price_history
source: archive.price_list
key_columns: [sku]
`,
} as const;

export type ShopDefinition = keyof typeof shopDefinitions;
