import { readsProtected } from "../../source/protected-tables.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Load } from "./load.ts";

/** Whether the load creates its target from a table that shows some roles only some of its rows or columns. */
export async function startsPrivate(db: Connection, { target, source }: Load): Promise<boolean> {
  if (target.table || source.skipped) return false;
  return source.rowSecurity || source.protectedAfar || readsProtected(db, source.relation);
}

export function privateNotice({ target }: Load): string {
  const name = printedName(target.name);
  return `Some roles may see only part of the source, so ${name} starts private: default privileges do not apply to it. Open it with GRANT SELECT ON ${name} TO ROLE.`;
}
