/**
 * What is known of single keys that their rows do not show. Each row has the `run` that learnt it, the key as k1 …, a
 * time `at` at which the key's state is known, and a `kind`:
 *
 *   event     an event came then. `exact` is its uncut time and `rank` its order, to settle a tie with a later batch
 *   boundary  a period boundary lay there, until a merge took it away
 *   corrected an event may have come then, and a correction lies over it. `rank` is a digest of what it said
 *   unseen    from `since` up to then, the key was not there for any earlier run to see
 *
 * The table is made by the first run that has something to remember.
 */

import { Refusal } from "../../refusal.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import { printedName } from "../../warehouse/catalog/printed-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { comparable, withCollation } from "../table/comparing.ts";
import type { Ledger, Target } from "../table/target.ts";

export const MEMORY_COLUMNS = "at, kind, since, exact, rank";

export function createMemorySql({ ledger, period }: Target, key: readonly Column[]): string[] {
  const table = qualified(ledger.memory);
  const keys = key.map((column, index) => `k${index + 1} ${withCollation(column.baseType, column)}`);
  const indexed = key.map((column, index) => `(${comparable(column, `k${index + 1}`)})`);
  return [
    `CREATE TABLE ${table} (
  run bigint NOT NULL,
  ${keys.join(",\n  ")},
  at ${period.type} NOT NULL,
  kind text NOT NULL,
  since ${period.type},
  exact timestamptz,
  rank text[]
)`,
    `CREATE INDEX ON ${table} (${indexed.join(", ")})`,
    `COMMENT ON TABLE ${table} IS ${literal(`What yore knows of the keys of ${displayName(ledger.target)} beyond their rows.`)}`,
  ];
}

/** Whether the memory that exists was made for a key of these types. */
export async function memoryFits(db: Connection, ledger: Ledger, key: readonly Column[]): Promise<boolean> {
  const kept = (await findTable(db, ledger.memory))?.columns.filter(({ name }) => /^k\d+$/.test(name));
  const types = (columns: readonly Column[]): string =>
    columns.map((each) => withCollation(each.baseType, each)).join();
  return types(kept ?? []) === types(key);
}

/** A key or period column that was given another type leaves the memory behind, which would then cut or reject values. */
export async function refuseOutgrownMemory(db: Connection, target: Target): Promise<void> {
  const { ledger, table, roles, timeZone } = target;
  if (!remembered(ledger)) return;
  const kept = (await findTable(db, ledger.memory))?.columns ?? [];
  const follows = [
    ...(ledger.lastLoad?.keyColumns ?? []).map((name, index) => [`k${index + 1}`, name]),
    ...["at", "since"].map((name) => [name, roles.valid_from?.name]),
  ];
  const changes = follows.flatMap(([name, followed]) => {
    const [was, is] = [kept.find((each) => each.name === name), table?.columns.find((each) => each.name === followed)];
    return was && is && was.baseType !== is.baseType
      ? `ALTER ${name} TYPE ${withCollation(is.baseType, is)} USING ${name}::text::${is.baseType}`
      : [];
  });
  if (changes.length === 0) return;
  throw new Refusal({
    code: "bad_target",
    cause: `A key or period column of ${displayName(target.name)} has a new type, and its memory still has the old one.`,
    fix: `Have the owner run: SET TimeZone = ${literal(timeZone)}; ALTER TABLE ${printedName(ledger.memory)} ${changes.join(", ")};`,
  });
}

/** What still counts of the memory, as a relation; undefined if nothing can. */
export function remembered(ledger: Ledger): string | undefined {
  if (!ledger.memoryExists || !ledger.lastLoad) return undefined;
  return `(SELECT * FROM ${qualified(ledger.memory)} WHERE run >= ${ledger.firstRun})`;
}
