/** Cells are staged in types that cut nothing, so that the server can then tell whether the exact types would. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { BadCell, wouldCut } from "./bad-cell.ts";

/** Types that round or cut although they have no modifier. */
const roomierTypes: Readonly<Record<string, string>> = { money: "numeric", name: "text", '"char"': "text" };

export function stagedType(column: Column): string {
  return roomierTypes[column.baseType] ?? column.baseType;
}

/** The condition that a staged value changes in its exact type. A value that the type rejects makes it raise. */
export function misfit(column: Column, value: string): string | false {
  const staged = stagedType(column);
  if (staged === column.type || (column.modifier < 0 && !column.domain && staged === column.baseType)) return false;
  const exact = `${value}::${column.type}`;
  if (column.equality.kind === "cast") return `${exact}::text <> ${value}::text`;
  return `ARRAY[${exact}::${staged}] <> ARRAY[${value}]`;
}

/** A value's own fault, and not the server's, the session's or a right's. */
export function isDataError(error: unknown): error is SqlError {
  return error instanceof SqlError && /^(22|23|42(?!501)|P0|XX000)/.test(error.sqlState);
}

/** Why the column's type rejects, rounds or cuts one of the values, if it does. */
async function faultAmong(db: Connection, column: Column, values: readonly Cell[]): Promise<BadCell | undefined> {
  if (column.type === "text") return undefined;
  // Counting the values makes the server convert each.
  const sql = `WITH staged AS MATERIALIZED (SELECT cell::${stagedType(column)} AS value FROM jsonb_array_elements_text($1) cell)
    SELECT bool_or(${anyOf([misfit(column, "value")])}), count(value) FROM staged`;
  try {
    const { rows } = await db.savepoint(() => db.query(sql, [JSON.stringify(values)]));
    return rows[0]?.[0] === "t" ? wouldCut(column.type) : undefined;
  } catch (error) {
    if (!isDataError(error)) throw error;
    const fix = "Mend the cell, list it under null_values, or give the column another type.";
    return new BadCell(`is not a valid ${column.type}: ${error.serverMessage}`, fix);
  }
}

/** The first `wanted` of the entries whose values the column's type does not take, each with the reason. */
export async function rejected<Entry extends { readonly value: Cell }>(
  db: Connection,
  column: Column,
  entries: readonly Entry[],
  wanted: number,
): Promise<(Entry & { fault: BadCell })[]> {
  const [first] = entries;
  if (!first || wanted === 0) return [];
  const values = entries.map(({ value }) => value);
  const fault = await faultAmong(db, column, values);
  if (!fault) return [];
  if (entries.length === 1) return [{ ...first, fault }];
  // The server does not say which value is at fault, so they are halved until one is left.
  const early = await rejected(db, column, entries.slice(0, entries.length >> 1), wanted);
  return early.concat(await rejected(db, column, entries.slice(entries.length >> 1), wanted - early.length));
}
