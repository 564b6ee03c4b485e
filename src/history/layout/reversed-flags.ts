import type { Problem } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparableList, named } from "./compare-sql.ts";
import { flagIsSet, isLive } from "./flag-sql.ts";
import type { Target } from "./history.ts";
import { startOf } from "./period-sql.ts";

/** Reads the whole table for signs that `is_deleted` means the opposite of what `flags` says. */
export async function reversedFlags(
  db: Connection,
  history: Target & { readonly keyColumns: readonly Column[] },
): Promise<Problem | undefined> {
  if (!history.roles.is_deleted) return undefined;
  const [relation, start, live] = [qualified(history.name), startOf(history, "t"), isLive(history, "t")];
  const { rows } = await db.query(
    `SELECT bool_or(NOT ${live} AND ${flagIsSet(history, "is_current", "t")}) FROM ${relation} t
     WHERE EXISTS (SELECT FROM ${relation} d WHERE NOT ${isLive(history, "d")})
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

export function reversedProblem(target: Target, sign: string): Problem {
  const [deleted, live] = target.flags.is_deleted;
  return {
    code: "reversed_flags",
    cause: `In ${displayName(target.name)}, ${sign} if ${target.roles.is_deleted?.name} = ${deleted} means deleted.`,
    fix: `If it means the opposite there, say so with flags: {is_deleted: [${live}, ${deleted}]}. Otherwise mend those rows.`,
  };
}
