import { printedName } from "../../warehouse/catalog/printed-name.ts";
import { arrayLiteral, displayName, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { undoTable } from "../ledger/ledger-ddl.ts";
import type { Blocker } from "../patch/summary.ts";
import type { Load } from "./load.ts";

/**
 * A load into one part of a history would not see its keys' other versions. A part may still be a history of its own:
 * where the whole has no ledger, and is not cut by a technical column.
 */
export async function partOfHistory(db: Connection, { target }: Load): Promise<Blocker[]> {
  if (!target.table || target.ledger.lastLoad) return [];
  const technical = Object.values(target.roles).map(({ name }) => name);
  const ancestors = await db.records<TableName & { cutsVersions: boolean }>(
    `WITH RECURSIVE line(oid) AS (SELECT $1::oid UNION SELECT inhparent FROM pg_inherits, line WHERE inhrelid = oid)
     SELECT nspname AS schema, relname AS name, EXISTS (
       SELECT FROM pg_depend JOIN pg_attribute ON attrelid = objid AND attnum = objsubid
       WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refobjid = c.oid AND deptype = 'i' AND attname = ANY (${arrayLiteral(technical)}::name[])
     ) AS "cutsVersions"
     FROM line JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid <> $1`,
    [target.table.oid],
  );
  for (const { cutsVersions, ...whole } of ancestors.toReversed()) {
    const marks = await db.count("SELECT count(*) FROM pg_class WHERE relname = $1", [undoTable("", whole).name]);
    if (!cutsVersions && marks === 0) continue;
    const cause = `${displayName(target.name)} is a part of ${displayName(whole)}, whose other parts may hold versions of the same keys.`;
    return [{ code: "bad_target", cause, fix: `Name the history's own table: ${printedName(whole)}.` }];
  }
  return [];
}
