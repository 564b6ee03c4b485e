/** Technical columns that neither the layout nor `columns` names, known by what they are usually called. */
import type { HistoryOptions } from "../../definition/definition.ts";
import { matchColumn } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { flagRoles, layouts, type Role, roles } from "./layouts.ts";
import { flagValues } from "./roles.ts";
import { loadedColumns } from "./stored-shape.ts";
import { plainColumns, type Target } from "./target.ts";
import { isNamedLike, isTime, type UsualName } from "./usual-names.ts";

const SURELY: Partial<Record<Role, UsualName>> = { is_current: "current", is_latest: "latest", is_deleted: "deleted" };
const PERHAPS: Partial<Record<Role, UsualName>> = { is_current: "active", is_deleted: "removed", hash_data: "hash" };

function isNamedFor(role: Role, { name }: Column, usual: Partial<Record<Role, UsualName>>): boolean {
  const kind = usual[role];
  return kind !== undefined && isNamedLike(kind, name);
}

function hasNameOf(role: Role, column: Column): boolean {
  const inLayouts = Object.values(layouts).some(({ columns }) => columns[role]?.name === column.name.toLowerCase());
  return inLayouts || isNamedFor(role, column, SURELY);
}

export function canHold(role: Role | undefined, column: Column): boolean {
  if (flagRoles.some((flag) => flag === role)) return "BNS".includes(column.category);
  if (role === "changed_at" || role === "dbt_updated_at") return isTime(column);
  return column.category === "S" || (column.category === "N" && /^(run_|changed_by)/.test(role ?? ""));
}

/** The role that a column with none might be meant to play. */
export function roleResembled(column: Column): Role | undefined {
  if (column.generated) return undefined;
  const others = roles.filter((role) => !role.startsWith("valid_"));
  return others.find((role) => hasNameOf(role, column) || isNamedFor(role, column, PERHAPS));
}

/**
 * Gives each of the `wanted` roles that has no column the only one named for it, in place of any earlier guess.
 * `taken` are the columns of the source and those that the definition names.
 */
export function withGuessedRoles(
  target: Target,
  options: HistoryOptions,
  taken: readonly string[],
  wanted: readonly Role[] = roles,
): Target {
  if (!target.table) return target;
  const known = { ...target.roles };
  for (const role of target.guessed ?? []) delete known[role];
  const claimed = [...taken, ...(options.keyColumns ?? []), ...loadedColumns(target)].map((name) => ({ name }));
  const free = plainColumns({ ...target, roles: known }).filter(
    (column) => !column.generated && !matchColumn(claimed, column.name),
  );
  const found = new Map<Role, Column>();
  for (const role of wanted.filter((each) => !known[each])) {
    const [column, rival] = free.filter((each) => hasNameOf(role, each));
    if (column && !rival && canHold(role, column)) found.set(role, column);
  }
  const values = flagValues((role) => found.get(role)?.category, target.layout, options);
  const flags = { ...target.flags };
  for (const role of flagRoles) if (found.has(role)) flags[role] = values[role];
  return { ...target, roles: { ...known, ...Object.fromEntries(found) }, flags, guessed: [...found.keys()] };
}
