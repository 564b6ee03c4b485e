/** The column that `updated_at` or `event_time` names, as a time; and whether `event_order` can be trusted. */

import type { Problem } from "../../refusal.ts";
import { displayCell } from "../../text/cell.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayIdent, ident, literal } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { lacksYear } from "../table/moments.ts";
import { isTime } from "../table/usual-names.ts";
import type { Load } from "./load.ts";

/** The unit of a count since 1970 shows in its size: each covers 1982 to 2096, and none holds 20240131 or 202401311200. */
const PER_SECOND = ["1", "1e3", "1e6", "1e9"];

/** NULL for a number that is no such count. */
export function sinceEpoch(value: string): string {
  const units = PER_SECOND.map(
    (unit) =>
      `WHEN ${value} >= 4e8 * ${unit} AND ${value} < 4e9 * ${unit} THEN trunc(${value}::numeric * (1e6 / ${unit}))::bigint`,
  );
  return `(timestamptz 'epoch' + CASE ${units.join(" ")} END * interval '1 microsecond')`;
}

export function isCount({ baseType }: Column): boolean {
  return ["integer", "bigint", "numeric", "double precision"].includes(baseType);
}

export function canTellTime(column: Column): boolean {
  return isTime(column) || isCount(column) || column.category === "S";
}

/** A value that leaves its time to a guess raises an error, which quotes it. */
export function asTime(column: Column, value: string): string {
  if (column.category === "D") return `${value}::timestamptz`;
  const fail = (why: string): string => `(${value}::text || ' (${why})')::timestamptz`;
  if (isCount(column)) return `coalesce(${sinceEpoch(value)}, ${fail("no count since 1970")})`;
  const text = `nullif(${value}::text, '')`;
  return `CASE WHEN ${lacksYear(text)} THEN ${fail("no year of four digits")} ELSE ${text}::timestamptz END`;
}

/** Days that are not year first or lack a zero, hours likewise or with AM and PM, and numbers that are grouped or padded. */
const MISSORTED = [
  String.raw`^\d\d?[./-]\d\d?[./-]\d\d|^\d{4}[./-](\d[./-]|\d\d[./-]\d\M)`,
  String.raw`\m(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d`,
  String.raw`[ t]\d:\d\d|\d:\d\d ?[ap]m|^\d:\d\d:\d\d\.`,
  String.raw`^\d{1,3}([, ']\d{3})+$|^ +\d+$|^\d+ +$`,
].join("|");

export async function orderBlockers(db: Connection, { order, source }: Load): Promise<Problem[]> {
  for (const { name } of order.filter(({ category }) => category === "S")) {
    const text = `s.${ident(name)}::text COLLATE "C"`;
    const { rows } = await db.query(
      `SELECT ${text} FROM ${source.relation} s WHERE ${text} ~* ${literal(MISSORTED)} LIMIT 1`,
    );
    if (!rows[0]) continue;
    const cause = `event_order names ${displayIdent(name)}, which is text, and values such as ${displayCell(rows[0][0] ?? null).slice(0, 60)} do not sort as what they stand for.`;
    return [{ code: "bad_option", cause, fix: "Give it a type: under types for a file, else in a query." }];
  }
  return [];
}
