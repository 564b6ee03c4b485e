/** Triggers and rules may change what a run writes. Then its steps are tried on a copy, and the target must end up alike. */

import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { familySql } from "../../warehouse/catalog/family.ts";
import { displayName, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { evidence } from "../patch/evidence.ts";
import { editedKeys, keyFingerprints } from "../patch/fingerprints.ts";
import type { Patch, ReviewedPatch } from "../patch/patch.ts";
import { keptRows } from "../patch/staged-changes.ts";
import { copyRows, matchKey, rehearse, rowsOfKeys } from "../patch/steps.ts";
import { comparableList, named, staged } from "../table/comparing.ts";
import type { RoleColumn } from "../table/target.ts";

/** More transactions than can start while one runs. Rows so old that their ids have wrapped round lie beyond. */
const RECENT = 10_000_000;

/** Those that the history's answers and the next load rest on. A trigger may keep up any other. */
function decisiveColumns({ target, key, columns, entry: { shape } }: Patch): RoleColumn[] {
  const { valid_from, valid_to, is_current, is_latest, is_deleted } = target.roles;
  const names = [...namesOf(key.columns), ...shape.dataColumns, ...shape.inplaceColumns];
  return [
    ...columns.filter(({ name, generated }) => names.includes(name) && !generated),
    ...[valid_from, valid_to, is_current, is_latest, is_deleted].filter((column) => column !== undefined),
  ];
}

/** The columns that a trigger may stamp at each write, an undo's too. Fingerprints leave them out. */
export function stampedColumns({ patch, hasTriggers }: ReviewedPatch): string[] {
  if (!hasTriggers) return [];
  const { changed_at, changed_by } = patch.target.roles;
  const decisive = namesOf(decisiveColumns(patch));
  const stamps = patch.columns.filter(
    ({ name, category, defaultSql }) => !decisive.includes(name) && (category === "D" || defaultSql !== null),
  );
  return namesOf([...stamps, changed_at, changed_by].filter((column) => column !== undefined));
}

/** The server's count of the rows that this session has written to the target: all, and added less removed. */
function rowsWritten(db: Connection, oid: string): Promise<{ all: number; net: number }> {
  const count = (kind: string): string => `pg_stat_get_xact_tuples_${kind}(oid)`;
  return db.one(
    `${familySql(`SELECT ${oid}::oid`)} SELECT sum(${["inserted", "updated", "deleted"].map(count).join(" + ")}) AS all,
       sum(${count("inserted")} - ${count("deleted")}) AS net FROM family`,
  );
}

export async function landingAsPlanned(db: Connection, plan: ReviewedPatch, write: () => Promise<void>): Promise<void> {
  const { patch, leftOut, stepCounts } = plan;
  const { target, key, stage } = patch;
  const planned = stepCounts.reduce((sum, rows) => sum + rows, 0);
  if (!plan.hasTriggers || !target.table || planned === 0) return write();
  const refuse = (what: string): Refusal =>
    new Refusal({
      code: "not_as_planned",
      cause: `A trigger or rule of ${displayName(target.name)} ${what}. Nothing was written.`,
      fix: "Disable or drop it: yore keeps the periods and flags itself. If it tidies a value, do that in the source's query.",
    });

  const keys = keptRows(patch.keys, leftOut);
  const copy = stage.scratch.name("as_planned");
  const table = qualified(copy);
  await copyRows(db, target, patch.columns, table, (list) => `SELECT ${list} FROM ${rowsOfKeys(target, key, keys)}`);
  await db.query(`ANALYZE ${table} (${namesOf(key.columns).map(ident).join(", ")})`);
  await rehearse(db, patch, { table, leftOut });
  const before = await rowsWritten(db, target.table.oid);
  await write();
  await db.query("SET CONSTRAINTS ALL IMMEDIATE");

  const columns = decisiveColumns(patch);
  const fingerprints = keyFingerprints({ ...target, name: copy }, key, keys, columns);
  const expected = `(SELECT c.*, f.fingerprint FROM ${keys} c LEFT JOIN (${fingerprints}) f USING (key_id))`;
  const edited = await editedKeys(db, target, key, expected, columns);
  if (edited) throw refuse(`left the rows of ${counted(edited.count, "key")} other than planned (${edited.examples})`);
  await db.query(`DROP TABLE ${table}`);

  // Only where more was written than planned is the rest of the table read.
  const after = await rowsWritten(db, target.table.oid);
  if (after.all - before.all <= planned) return;
  const others = await evidence(
    db,
    target,
    key.columns,
    `SELECT ${key.columns.map(named("t")).join(", ")} FROM ${qualified(target.name)} t WHERE age(t.xmin) BETWEEN ${-RECENT} AND 0
     AND NOT EXISTS (SELECT FROM ${keys} c WHERE ${matchKey(key, staged("c", "k"), named("t"))})
     ORDER BY ${comparableList(key.columns, named("t"))}`,
  );
  if (others) throw refuse(`wrote rows of keys that are not in the plan (${others.examples})`);
  const sign = { add: 1, alter: 0, remove: -1 };
  const net = patch.steps.reduce((sum, { op }, index) => sum + sign[op] * (stepCounts[index] ?? 0), 0);
  if (after.net - before.net < net) throw refuse("removed rows of keys that are not in the plan");
}
