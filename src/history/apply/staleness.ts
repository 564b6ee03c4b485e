import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { displayName, ident, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { listRuns } from "../ledger/entries.ts";
import { findLedger } from "../ledger/find-ledger.ts";
import { editedKeys } from "../patch/fingerprints.ts";
import type { ReviewedPatch } from "../patch/patch.ts";
import { isKept } from "../patch/staged-changes.ts";
import { readTraits } from "./target-traits.ts";

function moved(cause: string): Refusal {
  return new Refusal({
    code: "stale_plan",
    cause: `${cause} Nothing was written.`,
    fix: "Plan again.",
    retryable: true,
  });
}

/** With the target locked: refuses if it is no longer as the plan saw it. */
export async function refuseIfStale(
  db: Connection,
  { patch, leftOut, summary, hasTriggers }: ReviewedPatch,
): Promise<void> {
  const { target, key, keys, states } = patch;
  const name = displayName(target.name);
  const table = await findTable(db, target.name);
  const ledger = await findLedger(db, target.name, table, {
    target: name,
    ledgerSchema: ident(target.ledger.runs.schema),
  });
  if (ledger.lastRun !== target.ledger.lastRun) {
    const [run] = await listRuns(db, ledger, { limit: 1 });
    throw moved(
      `Since this plan was made, ${run ? `run ${run.run}, by ${run.recordedBy}, has landed on` : "the ledger has changed for"} ${name}.`,
    );
  }
  const change = tableChange(target.table, table);
  if (change) throw moved(`Since this plan was made, ${name} ${change}.`);
  if (!table || summary.skipped) return;
  if (hasTriggers === false && summary.writes && (await readTraits(db, target)).hasTriggers)
    throw moved(`Since this plan was made, ${name} gained a trigger or rule.`);
  const hasRows = (await db.query(`SELECT FROM ${qualified(target.name)} LIMIT 1`)).rowCount > 0;
  if (!states) {
    if (hasRows) throw moved(`Since this plan was made, rows were added to ${name}, which was empty.`);
    return;
  }
  // An empty target starts afresh, which this plan does not.
  if (!hasRows) throw moved(`Since this plan was made, ${name} was emptied.`);
  const expected = `(SELECT c.*, s.fingerprint FROM ${keys} c LEFT JOIN ${states} s USING (key_id) WHERE ${isKept(leftOut)})`;
  const edited = await editedKeys(db, target, key, expected, table.columns);
  if (edited)
    throw moved(
      `Since this plan was made, the rows of ${counted(edited.count, "key")} in it were edited (${edited.examples}).`,
    );
}

function tableChange(before: Table | undefined, now: Table | undefined): string | undefined {
  if (before?.oid !== now?.oid) return !now ? "was dropped" : before ? "was replaced" : "was created";
  if (now?.rowSecurity && !before?.rowSecurity) return "came under row-level security";
  const [was, is] = [before, now].map(
    (table) =>
      table?.columns.map(({ name, type, collation }) => [name, type, collation].filter(Boolean).join(" ")) ?? [],
  );
  const lost = was?.filter((column) => !is?.includes(column)) ?? [];
  const gained = is?.filter((column) => !was?.includes(column)) ?? [];
  const changes = [...lost.map((column) => `lost ${column}`), ...gained.map((column) => `gained ${column}`)];
  return changes.length > 0 ? `was altered: it ${changes.join(" and ")}` : undefined;
}
