import { displayKey } from "../../text/cell.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { queryRows } from "../../warehouse/query-rows.ts";
import { ident } from "../../warehouse/sql.ts";
import type { Cell, Connection, Rows } from "../../warehouse/warehouse.ts";
import type { Side } from "../table/comparing.ts";
import { beginHistory } from "../table/settings.ts";
import type { Target } from "../table/target.ts";

/** The rows that a blocker is about. */
export interface Evidence {
  readonly rows: Rows;
  readonly first: readonly Cell[];
  /** The first few keys, for a message that must stand alone in a log. */
  readonly examples: string;
}

const EXAMPLES = 3;

export function underOwnNames(columns: readonly Column[], side: Side): string[] {
  return columns.map((column, index) => `${side(column, index)} AS ${ident(column.name)}`);
}

/** `select` must give the key first, in order. Undefined if it gives no row. */
export async function evidence(
  db: Connection,
  target: Target,
  key: readonly Column[],
  select: string,
): Promise<Evidence | undefined> {
  const { fields, rows } = await db.query(`${select} LIMIT 50`);
  const [first] = rows;
  if (!first) return undefined;
  const keys = [...new Set(rows.map((row) => displayKey(namesOf(key), row.slice(0, key.length))))];
  return {
    rows: queryRows({ lane: "plan", session: db.session, fields, sql: select, begin: beginHistory(target.timeZone) }),
    first,
    examples: keys.slice(0, EXAMPLES).join("; ") + (keys.length > EXAMPLES ? "; …" : ""),
  };
}
