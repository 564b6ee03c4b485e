import { ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparable, comparableList, named, stageAs, staged } from "../table/comparing.ts";
import type { RoleColumn, Target } from "../table/target.ts";
import { type Evidence, evidence, underOwnNames } from "./evidence.ts";
import type { Patch } from "./patch.ts";
import { fenced, readFirst } from "./stage.ts";
import { isKept } from "./staged-changes.ts";
import { type KeyMatch, keyNames, rowsOfKeys } from "./steps.ts";

/** Types whose hash is stable across versions and restores, and tells their values apart. Others are hashed as text. */
const HASHED_AS_IS = /^(smallint|integer|bigint|numeric|boolean|uuid|date|timestamp[a-z ]*|bytea)$/;

/** Whether a row has the same fingerprint in any time zone and date style. */
export function printsAlikeAnywhere({ table }: Target): boolean {
  return (table?.columns ?? []).every(({ baseType, category }) => category === "S" || HASHED_AS_IS.test(baseType));
}

/** Tells whether a row was edited. It never decides whether two values are equal. */
export function rowFingerprint(columns: readonly RoleColumn[], row: string): string {
  const values = columns.map((column) => {
    const value = `${row}.${ident(column.name)}`;
    return HASHED_AS_IS.test(column.baseType) ? value : `${value}::text COLLATE "C"`;
  });
  return `hash_record_extended(ROW(${values.join(", ")}), 0)`;
}

/** An aggregate of row fingerprints, in any order. */
export function foldFingerprints(fingerprint: string): string {
  return `bit_xor(${fingerprint}) # count(*)`;
}

export function tableFingerprint(target: Target, columns: readonly RoleColumn[]): string {
  return `SELECT ${foldFingerprints(rowFingerprint(columns, "t"))} AS fingerprint FROM ${qualified(target.name)} t`;
}

/** For each of the keys that has rows: `key_id`, the key's text as k1 …, and `fingerprint`. */
export function keyFingerprints(target: Target, key: KeyMatch, keys: string, columns: readonly RoleColumn[]): string {
  const rows = `SELECT c.key_id, ${keyNames(key.columns, "c").join(", ")}, ${rowFingerprint(columns, "t")} AS fingerprint
    FROM ${rowsOfKeys(target, key, keys)}`;
  return `SELECT key_id, ${foldedByKey(key)} FROM ${fenced(rows)} c GROUP BY key_id, ${comparableList(key.columns, staged("c", "k"))}`;
}

/** The select list where the rows `c` are grouped by their key: its text as k1 …, and `fingerprint`. */
function foldedByKey(key: KeyMatch): string {
  const texts = key.columns.map((column, index) => {
    const value = staged("c", "k")(column, index);
    return `${comparable(column, value) === value ? "" : "min"}(${value}::text COLLATE "C") AS k${index + 1}`;
  });
  return `${texts.join(", ")}, ${foldFingerprints("fingerprint")} AS fingerprint`;
}

/** The key of the target's row `t` as k1 …, and its `fingerprint`. */
export function keyAndFingerprint(target: Target, key: KeyMatch): string {
  return `${stageAs(key.columns, named("t"), "k").join(", ")}, ${rowFingerprint(target.table?.columns ?? [], "t")} AS fingerprint`;
}

/** A step's statement, which also adds each row that it writes to `KeyStates.rowPrints`. */
export function printingRows({ target, key }: Patch, statement: string, rowPrints: string): string {
  return `WITH written AS (${statement}\nRETURNING ${keyAndFingerprint(target, key)})
INSERT INTO ${rowPrints} (${keyNames(key.columns).join(", ")}, fingerprint) TABLE written`;
}

/** What `keyFingerprints` would give, once every step has added its rows to `rowPrints`. */
export function printedFingerprints(key: KeyMatch, rowPrints: string, leftOut: string | undefined): string {
  return `SELECT row_number() OVER () AS key_id, ${foldedByKey(key)} FROM ${rowPrints} c WHERE ${isKept(leftOut)}
    GROUP BY ${comparableList(key.columns, staged("c", "k"))}`;
}

/** All of the keys `c`, each beside its fingerprint `f` if it has rows. */
export function besideFingerprints(
  target: Target,
  key: KeyMatch,
  keys: string,
  columns: readonly RoleColumn[],
): string {
  const found = readFirst(`SELECT key_id, fingerprint FROM (${keyFingerprints(target, key, keys, columns)}) f`);
  return `${readFirst(`SELECT * FROM ${keys} c`)} c LEFT JOIN ${found} f USING (key_id)`;
}

/** The keys whose rows no longer give the `fingerprint` that the relation `expected` has for them. */
export async function editedKeys(
  db: Connection,
  target: Target,
  key: KeyMatch,
  expected: string,
  columns: readonly RoleColumn[],
): Promise<(Evidence & { readonly count: number }) | undefined> {
  const edited = `${besideFingerprints(target, key, expected, columns)} WHERE f.fingerprint IS DISTINCT FROM c.fingerprint`;
  const count = await db.count(`SELECT count(*) FROM ${edited}`);
  if (count === 0) return undefined;
  const side = staged("c", "k");
  const select = `SELECT ${underOwnNames(key.columns, side).join(", ")} FROM ${edited} ORDER BY ${comparableList(key.columns, side)}`;
  const found = await evidence(db, target, key.columns, select);
  return found && { ...found, count };
}
