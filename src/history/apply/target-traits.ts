/** What may keep a write to the target from landing as planned, beyond its columns and constraints. */

import { familySql } from "../../warehouse/catalog/family.ts";
import { displayName, ident, qualified, type TableName } from "../../warehouse/sql.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { replicaIdentitySql } from "../ledger/ledger-ddl.ts";
import type { Blocker } from "../patch/summary.ts";
import type { Target } from "../table/target.ts";

export interface Traits {
  /** Or rules, on it or on a partition. */
  readonly hasTriggers: boolean;
  /** The target or one of its partitions, if that is a foreign table. */
  readonly foreign: TableName | null;
  /** The database has a publication of updates or deletes. */
  readonly publishes: boolean;
  /** yore created it, and this role may alter it. */
  readonly ours: boolean;
  /** Those of its tables that have no replica identity. */
  readonly nameless: readonly TableName[];
}

export function readTraits(db: Connection, { table }: Target): Promise<Traits> {
  const oid = `${table?.oid ?? 0}::oid`;
  return db.one<Traits>(
    `${familySql(`SELECT ${oid}`)}, tables AS (
       SELECT c.*, json_build_object('schema', n.nspname, 'name', c.relname) AS named
       FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
     )
     SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid IN (TABLE family) AND NOT tgisinternal AND tgenabled <> 'D')
         OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class IN (TABLE family) AND ev_type <> '1') AS "hasTriggers",
       (SELECT named FROM tables WHERE relkind = 'f' LIMIT 1) AS foreign,
       EXISTS (SELECT FROM pg_publication WHERE pubupdate OR pubdelete) AS publishes,
       EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
         WHERE indrelid = ${oid} AND i.relname ~ '_4_open_key$' AND pg_has_role(i.relowner, 'USAGE')) AS ours,
       ARRAY(SELECT named FROM tables t WHERE relkind = 'r' AND relreplident <> 'f' AND NOT EXISTS (
         SELECT FROM pg_index WHERE indrelid = t.oid AND indimmediate
           AND CASE relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END) ORDER BY oid) AS nameless`,
  );
}

export function foreignTarget({ name }: Target, { foreign }: Traits): Blocker[] {
  if (!foreign) return [];
  const what =
    qualified(foreign) === qualified(name)
      ? "is a foreign table"
      : `includes the foreign table ${displayName(foreign)}`;
  return [
    {
      code: "bad_target",
      cause: `${displayName(name)} ${what}, where a run can neither lock out other writers nor be sure which row it writes.`,
      fix: "Connect to the database that holds the history, and read the source from there with source_db.",
    },
  ];
}

/** The server objects to a statement that a publication cannot carry as soon as it has planned it. */
async function objection(db: Connection, sql: string): Promise<SqlError | undefined> {
  try {
    await db.savepoint(() => db.query(`EXPLAIN ${sql}`));
    return undefined;
  } catch (error) {
    // A missing right is told elsewhere.
    if (!(error instanceof SqlError) || !["55000", "42P10", "42501"].includes(error.sqlState)) throw error;
    return error.sqlState === "42501" ? undefined : error;
  }
}

function unpublishable(objected: SqlError, nameless: readonly TableName[]): Blocker {
  return {
    code: "replica_identity",
    cause: `A publication stands in the way: ${objected.serverMessage}.${objected.detail ? ` ${objected.detail}` : ""}`,
    fix:
      objected.sqlState === "55000" && nameless.length > 0
        ? `Have its owner run: ${nameless.map((table) => `${replicaIdentitySql(table)};`).join(" ")}`
        : "Publish all of its columns and rows, or take it out of that publication.",
  };
}

export interface Touches {
  readonly alters: boolean;
  readonly removes: boolean;
  /** Undo tables and memories that it deletes from, and cannot bring up to date. */
  readonly others: readonly TableName[];
}

/** What publications ask of the tables that a run writes: statements where yore made the table, else blockers. */
export async function publicationNeeds(
  db: Connection,
  target: Target,
  { publishes, ours, nameless }: Traits,
  { alters, removes, others }: Touches,
): Promise<{ statements: string[]; blockers: Blocker[] }> {
  const needs = { statements: [] as string[], blockers: [] as Blocker[] };
  if (!publishes) return needs;
  const [table, end] = [qualified(target.name), ident(target.roles.valid_to.name)];
  const objected =
    (alters && (await objection(db, `UPDATE ${table} SET ${end} = ${end}`))) ||
    (removes && (await objection(db, `DELETE FROM ${table}`)));
  if (objected && ours && objected.sqlState === "55000") needs.statements.push(...nameless.map(replicaIdentitySql));
  else if (objected) needs.blockers.push(unpublishable(objected, nameless));
  for (const other of others) {
    const refused = await objection(db, `DELETE FROM ${qualified(other)}`);
    if (refused) needs.blockers.push(unpublishable(refused, [other]));
  }
  return needs;
}
