import { happens, pick, roll, type Step } from "./chance.ts";
import { countryOf } from "./places.ts";

const materials = "Oak, Walnut, Bamboo, Copper, Enamel, Stoneware, Steel, Glass, Cork, Slate";
const styles = "Nordic, Classic, Rustic, Compact, Studio, Heritage, Everyday";
const articles = `(VALUES
  (0, 'bowl', 'Kitchen', 14), (1, 'serving board', 'Kitchen', 22), (2, 'spice rack', 'Kitchen', 28),
  (3, 'table lamp', 'Lighting', 59), (4, 'lantern', 'Lighting', 32), (5, 'planter', 'Garden', 19),
  (6, 'bird feeder', 'Garden', 24), (7, 'side table', 'Furniture', 120), (8, 'wall shelf', 'Furniture', 45),
  (9, 'pen tray', 'Office', 12), (10, 'soap dish', 'Bath', 8)) article (slot, name, category, price)`;

function launchProducts(first: string, last: string): string {
  return `INSERT INTO shop.product
    SELECT 'P-' || (10000 + n), concat_ws(' ', ${pick(styles, "n", "style")}, lower(${pick(materials, "n", "material")}), name),
      category, round(price * (0.7 + ${roll("n", "price")})) - 0.05, 'on sale', 1 + floor(${roll("n", "supplier")} * 60),
      jsonb_build_object('colour', ${pick("natural, white, black, sage, rust", "n", "colour")},
        'weight_g', 50 * (2 + floor(price * ${roll("n", "weight")})))
    FROM generate_series(${first}, ${last}) n JOIN ${articles} ON slot = n % 11`;
}

export const createGoodsSql = `
  CREATE TABLE shop.supplier (
    supplier_id integer PRIMARY KEY, name text NOT NULL, country char(2) NOT NULL, city text, payment_days integer, rating char(1));
  COMMENT ON TABLE shop.supplier IS 'Today''s suppliers. Their history is dwh.supplier_history, in the datasqill layout.';
  INSERT INTO shop.supplier
    SELECT n, practice.family(country, ${roll("n", "firm")}) || ${pick(" Trading,  & Co,  Works,  Studio", "n", "form")},
      country, practice.city(country, ${roll("n", "seat")}), 30, ${pick("A, A, B, B, C", "n", "rating")}
    FROM generate_series(1, 80) n, LATERAL (SELECT ${countryOf("n")}) place (country);

  CREATE TABLE shop.product (
    sku text PRIMARY KEY, name text NOT NULL, category text NOT NULL, price numeric(8,2) NOT NULL, status text NOT NULL,
    supplier_id integer, details jsonb);
  COMMENT ON TABLE shop.product IS 'Today''s products. Their history is dwh.product_history, in the BIS layout.';
  ${launchProducts("1", "1200")};

  CREATE TABLE shop.store (
    store_code text PRIMARY KEY, city text NOT NULL, country char(2) NOT NULL, manager text, staff integer, open_sundays boolean);
  COMMENT ON TABLE shop.store IS 'Today''s stores. They have no history yet: define one.';
  INSERT INTO shop.store
    SELECT country || '-' || (100 + n), practice.city(country, ${roll("n", "store")}), country,
      practice.full_name(country, 9000 + n, 0), 3 + floor(${roll("n", "staff")} * 15), ${roll("n", "sundays")} < 0.3
    FROM generate_series(1, 40) n, LATERAL (SELECT ${countryOf("n")}) place (country);

  CREATE TABLE archive.price_list (priced_on date, sku text, price numeric(8,2) NOT NULL, PRIMARY KEY (priced_on, sku));
  COMMENT ON TABLE archive.price_list IS 'The kitchen prices of each month. Replay them with --at-column priced_on.';`;

/** For one load, which is there to be retracted. */
export function gardenPricesSql(unit: "cents" | "euros"): string {
  return `UPDATE shop.product SET price = price ${unit === "cents" ? "*" : "/"} 100 WHERE category = 'Garden'`;
}

export function notePricesSql(day: string): string {
  return `INSERT INTO archive.price_list SELECT '${day}', sku, price FROM shop.product WHERE category = 'Kitchen'`;
}

export function moveProducts(step: Step): Record<string, string> {
  const highest = "(SELECT max(substr(sku, 3)::int) - 10000 FROM shop.product)";
  return {
    launched: launchProducts(`${highest} + 1`, `${highest} + ${Math.ceil(step.days / 2)}`),
    withdrawn: `DELETE FROM shop.product WHERE status = 'sold out' AND ${happens("sku", "withdraw", 2, step)}`,
    repriced: `UPDATE shop.product SET price = price + ${pick("-1, 1, 1, 2, 3", "sku", "price", step)}::int
      WHERE price > 2 AND ${happens("sku", "price", 0.9, step)}`,
    "sold out or restocked": `UPDATE shop.product SET status = CASE status WHEN 'on sale' THEN 'sold out' ELSE 'on sale' END
      WHERE ${happens("sku", "stock", 0.3, step)}`,
  };
}

export function moveSuppliers(step: Step): Record<string, string> {
  return {
    "got new terms": `UPDATE shop.supplier SET payment_days = payment_days % 60 + 15
      WHERE ${happens("supplier_id", "terms", 1.5, step)}`,
    dropped: `DELETE FROM shop.supplier WHERE supplier_id > 60 AND ${happens("supplier_id", "drop", 0.4, step)}`,
  };
}

/** One store changes at every step, so that a history defined on them always has something to load. */
export function moveStores(step: Step): Record<string, string> {
  return {
    hired: `UPDATE shop.store SET staff = staff + 1
      WHERE store_code = (SELECT store_code FROM shop.store ORDER BY ${roll("store_code", "hire", step)} LIMIT 1)`,
  };
}
