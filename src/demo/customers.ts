import { happens, pick, roll, type Step } from "./chance.ts";
import { countryOf } from "./places.ts";

/** Customers with a written life, which chance leaves alone. */
const storyIds = "311, 1042, 1077, 2024";

/** What happens to them, by the number of months since the history began. */
export const customerStories: Readonly<Record<number, string>> = {
  1: "UPDATE shop.customer SET city = 'Köln' WHERE id = 1077",
  2: `UPDATE shop.customer SET tier = 'silver' WHERE id = 1042;
      UPDATE shop.customer SET note = '' WHERE id = 2024`,
  3: "UPDATE shop.customer SET city = '大阪', note = '置き配希望 📦' WHERE id = 311",
  4: "UPDATE shop.customer SET name = 'Mari Tamm', email = 'mari.tamm@example.org' WHERE id = 1042",
  5: `UPDATE shop.customer SET name = 'Ana Costa ' WHERE id = 2024;
      UPDATE shop.customer SET tier = 'gold' WHERE id = 1077`,
  6: `DELETE FROM shop.customer WHERE id = 1042;
      UPDATE shop.customer SET name = 'Ana Costa', note = E'Gate code 4711\\nRing twice' WHERE id = 2024`,
  8: "UPDATE shop.customer SET name = '鈴木 さくら', tier = 'gold' WHERE id = 311",
  9: `INSERT INTO shop.customer VALUES
      (1042, 'Mari Tamm', 'mari.tamm@example.org', 'silver', 'Tallinn', 'EE', NULL, true, 31)`,
  10: "UPDATE shop.customer SET tier = 'silver', city = 'Berlin' WHERE id = 1077",
  11: "UPDATE shop.customer SET tier = 'gold', note = 'Our 1,000th order 🎉' WHERE id = 1042",
};

const notes = "Leave with the neighbour, Gift wrap 🎁, Invoice by post, No calls please, Trade customer, ";

function signUp(ids: string): string {
  return `INSERT INTO shop.customer
    SELECT id, name, practice.email(name, id), ${pick("bronze, bronze, bronze, bronze, silver, silver, gold", "id", "tier")},
      CASE WHEN ${roll("id", "has city")} < 0.97 THEN practice.city(country, ${roll("id", "city")}) END, country,
      CASE WHEN ${roll("id", "has note")} < 0.08 THEN ${pick(notes, "id", "note")} END,
      ${roll("id", "newsletter")} < 0.4, floor(${roll("id", "visits")} * 40)
    FROM (${ids}) ids (id),
      LATERAL (SELECT ${countryOf("id")} AS country OFFSET 0) place,
      LATERAL (SELECT practice.full_name(country, id, 0) AS name OFFSET 0) person
    ON CONFLICT DO NOTHING`;
}

export const createCustomersSql = `
  CREATE FUNCTION practice.full_name(country text, id int, step int) RETURNS text IMMUTABLE RETURN (
    SELECT CASE country WHEN 'JP' THEN family || ' ' || given ELSE given || ' ' || family END
    FROM practice.given(country, ${roll("id", "given")}) given,
      practice.family(country, practice.roll(id::text, 'family', step)) family);
  CREATE FUNCTION practice.email(name text, id int) RETURNS text IMMUTABLE RETURN
    CASE WHEN ${roll("id", "has email")} < 0.98 THEN
      coalesce(nullif(btrim(regexp_replace(lower(replace(normalize(name, NFD), ' ', '.')), '[^a-z.]', '', 'g'), '.'), ''), 'customer')
      || id::text || ${pick("@example.com, @example.org, @example.net", "id", "domain")} END;
  CREATE TABLE shop.customer (
    id integer PRIMARY KEY, name text NOT NULL, email text, tier text NOT NULL, city text, country char(2) NOT NULL,
    note text, newsletter boolean NOT NULL, visits integer NOT NULL);
  COMMENT ON TABLE shop.customer IS 'Today''s customers. Their history is dwh.customer_history; look up Mari Kask in it.';
  INSERT INTO shop.customer VALUES
    (311, '佐藤 さくら', 'sakura@example.net', 'silver', '京都', 'JP', NULL, false, 12),
    (1042, 'Mari Kask', 'mari.kask@example.org', 'bronze', 'Tartu', 'EE', NULL, true, 3),
    (1077, 'Jan Weber', 'jan.weber@example.com', 'silver', NULL, 'DE', NULL, false, 20),
    (2024, 'Ana Costa', 'ana.costa@example.com', 'bronze', 'Porto', 'PT', NULL, true, 7);
  ${signUp("SELECT generate_series(1, 2600)")};`;

/** The statements of one step, by what they do to the rows that they count. */
export function moveCustomers(step: Step): Record<string, string> {
  const sometimes = (what: string, perYear: number): string =>
    `WHERE id NOT IN (${storyIds}) AND ${happens("id", what, perYear, step)}`;
  const highest = "(SELECT max(id) FROM shop.customer)";
  const newName = `practice.full_name(country, id, ${step.number})`;
  const newCity = `practice.city(country, ${roll("id", "city", step)})`;
  return {
    "came back": signUp(
      `SELECT id FROM generate_series(1, ${highest}) id ${sometimes("return", 2)}
       AND NOT EXISTS (SELECT FROM shop.customer known WHERE known.id = id.id)`,
    ),
    joined: signUp(
      `SELECT ${highest} + generate_series(1, ceil(${step.days} * (0.3 + 2 * ${roll("0", "joined", step)}))::int)`,
    ),
    left: `DELETE FROM shop.customer ${sometimes("leave", 0.08)}`,
    "changed tier": `UPDATE shop.customer SET tier = CASE tier WHEN 'silver' THEN
      ${pick("gold, gold, bronze", "id", "tier", step)} ELSE 'silver' END ${sometimes("tier", 0.5)}`,
    moved: `UPDATE shop.customer SET city = ${newCity} ${sometimes("move", 0.25)} AND city IS DISTINCT FROM ${newCity}`,
    "changed name": `UPDATE shop.customer SET name = ${newName}, email = practice.email(${newName}, id)
      ${sometimes("name", 0.05)} AND name <> ${newName}`,
    "switched the newsletter": `UPDATE shop.customer SET newsletter = NOT newsletter ${sometimes("newsletter", 0.2)}`,
    visited: `UPDATE shop.customer SET visits = visits + 1 ${sometimes("visit", 1)}`,
  };
}

/** A feed that lost the emails of one country, for the preview to catch. */
export const breakEmailsSql = `UPDATE shop.customer SET email = NULL WHERE country = 'DE' AND id NOT IN (${storyIds})`;

export const mendEmailsSql = `UPDATE shop.customer SET email = practice.email(name, id)
  WHERE email IS NULL AND practice.email(name, id) IS NOT NULL`;

/** The copy holds a winter address that no monthly load saw. */
export function copyCustomersSql(day: string): string {
  return `CREATE TABLE archive.customer_january_15 AS TABLE shop.customer;
    UPDATE archive.customer_january_15 SET city = 'Funchal', note = 'Winter address ☀' WHERE id IN (1042, 1077);
    COMMENT ON TABLE archive.customer_january_15 IS 'shop.customer as it was on ${day}. To backfill it, press b on the definition customer, and give that day and this table.'`;
}
