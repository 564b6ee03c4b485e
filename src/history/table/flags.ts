import type { Problem } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName, ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparableList, named } from "./comparing.ts";
import type { FlagRole } from "./layouts.ts";
import { isOpen, startOf } from "./periods.ts";
import type { Target } from "./target.ts";

/** Whether a row's flag is set. Never NULL, and false where the table has no such column. */
export function flagIsSet(target: Target, role: FlagRole, row: string): string {
  const column = target.roles[role];
  return column ? `((${row}.${ident(column.name)} = ${literal(target.flags[role][0])}) IS TRUE)` : "false";
}

/** Not a tombstone. */
export function isLive(target: Target, row: string): string {
  const column = target.roles.is_deleted;
  return column ? `((${row}.${ident(column.name)} = ${literal(target.flags.is_deleted[0])}) IS NOT TRUE)` : "true";
}

/** The value to store for a flag that is set where `condition` holds. */
export function flagValue(target: Target, role: FlagRole, condition: string): string {
  const type = target.roles[role]?.baseType;
  const [set, unset] = target.flags[role].map((value) => `${literal(value)}::${type}`);
  if (condition === "true" || condition === "false") return String(condition === "true" ? set : unset);
  return `CASE WHEN ${condition} THEN ${set} ELSE ${unset} END`;
}

/** Reads the whole table for signs that `is_deleted` means the opposite of what `flags` says. */
export async function reversedFlags(
  db: Connection,
  history: Target & { readonly keyColumns: readonly Column[] },
): Promise<Problem | undefined> {
  if (!history.roles.is_deleted) return undefined;
  const [relation, start, live] = [qualified(history.name), startOf(history, "t"), isLive(history, "t")];
  const { rows } = await db.query(
    `SELECT bool_or(NOT ${live} AND ${flagIsSet(history, "is_current", "t")}) FROM ${relation} t
     WHERE EXISTS (SELECT 1 FROM ${relation} d WHERE NOT ${isLive(history, "d")})
     GROUP BY ${comparableList(history.keyColumns, named("t"))}
     HAVING bool_or(NOT ${live} AND ${flagIsSet(history, "is_current", "t")})
       OR min(${start}) FILTER (WHERE NOT ${live}) < coalesce(min(${start}) FILTER (WHERE ${live}), 'infinity')
     LIMIT 1`,
  );
  const [found] = rows;
  return (
    found &&
    reversedProblem(history, found[0] === "t" ? "a row is current and deleted" : "a key's first row is a tombstone")
  );
}

/** Whether some key ends in a closed row that is flagged as deleted. A tombstone stays open until its key returns. */
export async function marksClosedVersions(
  db: Connection,
  history: Target & { readonly keyColumns: readonly Column[] },
): Promise<boolean> {
  const start = startOf(history, "t");
  const { rowCount } = await db.query(
    `SELECT 1 FROM ${qualified(history.name)} t GROUP BY ${comparableList(history.keyColumns, named("t"))}
     HAVING max(${start}) FILTER (WHERE NOT ${isLive(history, "t")} AND NOT ${isOpen(history, "t")}) = max(${start}) LIMIT 1`,
  );
  return rowCount > 0;
}

export function reversedProblem(target: Target, sign: string): Problem {
  const [deleted, live] = target.flags.is_deleted;
  return {
    code: "reversed_flags",
    cause: `In ${displayName(target.name)}, ${sign} if ${target.roles.is_deleted?.name} = ${deleted} means deleted.`,
    fix: `If it means the opposite there, say so with flags: {is_deleted: [${live}, ${deleted}]}. Otherwise mend those rows.`,
  };
}
