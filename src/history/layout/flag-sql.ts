import { ident, literal } from "../../warehouse/sql.ts";
import type { Target } from "./history.ts";
import type { FlagRole } from "./layouts.ts";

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
