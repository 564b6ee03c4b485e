import type { Connection } from "../../../warehouse/warehouse.ts";
import { comparableList, staged } from "../../layout/compare-sql.ts";
import type { RoleColumn, Target } from "../../layout/history.ts";
import { keyFingerprints } from "../key-states.ts";
import type { KeyMatch } from "../row-patch.ts";
import { type Evidence, evidence, underOwnNames } from "./evidence.ts";

/** The keys whose rows no longer give the `fingerprint` that the relation `expected` has for them. */
export async function editedKeys(
  db: Connection,
  target: Target,
  key: KeyMatch,
  expected: string,
  columns: readonly RoleColumn[],
): Promise<(Evidence & { readonly count: number }) | undefined> {
  const edited = `${expected} c LEFT JOIN (${keyFingerprints(target, key, expected, columns)}) f USING (key_id)
    WHERE f.fingerprint IS DISTINCT FROM c.fingerprint`;
  const count = Number((await db.query(`SELECT count(*) FROM ${edited}`)).rows[0]?.[0]);
  if (count === 0) return undefined;
  const side = staged("c", "k");
  const select = `SELECT ${underOwnNames(key.columns, side).join(", ")} FROM ${edited} ORDER BY ${comparableList(key.columns, side)}`;
  const found = await evidence(db, target, key.columns, select);
  return found && { ...found, count };
}
