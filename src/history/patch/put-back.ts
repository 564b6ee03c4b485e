/**
 * Sees a target that was put back from an older copy while its ledger was not. The undo data tells what each run did,
 * and a run is lost when no trace of that is left. Nothing here writes, not even a temporary table.
 */

import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, anyOf, displayName, ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { stands } from "../ledger/find-ledger.ts";
import { comparableList, named, sameKey, staged } from "../table/comparing.ts";
import { endOf, isOpen, periodOfIso, startOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import { evidence, underOwnNames } from "./evidence.ts";
import { keyFingerprints } from "./fingerprints.ts";
import { keyNames } from "./steps.ts";
import type { Blocker } from "./summary.ts";
import { FINGERPRINT_STEP, savedEntries, type UndoRecord } from "./undo-data.ts";

const SAMPLED_KEYS = 20;

interface WritingRun {
  readonly run: number;
  readonly keyColumns: readonly string[];
  readonly undo: UndoRecord;
  /** Of a load that came after all others: the time at which it began or ended versions. */
  readonly boundary: string | null;
}

function writingRuns(db: Connection, { ledger }: Target, limit: number | "ALL"): Promise<WritingRun[]> {
  if (!ledger.readable || !ledger.lastLoad || !ledger.undoExists) return Promise.resolve([]);
  return db.records<WritingRun>(
    `SELECT run, key_columns AS "keyColumns", undo,
       CASE WHEN kind = 'load' AND NOT backfill AND shape #> '{details,dated}' IS NULL AND inserted + updated + deleted > 0
         AND jsonb_array_length(loads) = 1 THEN loads -> 0 ->> 'at' END AS boundary
     FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")} AND undo IS NOT NULL
       AND has_table_privilege(${literal(qualified(ledger.undo))}, 'SELECT') ORDER BY run DESC LIMIT ${limit}`,
  );
}

function stored({ table }: Target, names: readonly string[]): Column[] | undefined {
  const columns = names.flatMap((name) => table?.columns.find((column) => column.name === name) ?? []);
  return columns.length === names.length ? columns : undefined;
}

function keysOf({ ledger }: Target, { run }: WritingRun, key: readonly Column[]): string {
  return savedEntries(ledger, run, key, FINGERPRINT_STEP, ["fingerprint"]);
}

/** Undefined where its undo data is gone. */
async function isLost(db: Connection, target: Target, run: WritingRun): Promise<boolean | undefined> {
  const key = stored(target, run.keyColumns);
  if (!key || run.undo.wasEmpty || run.undo.steps.every(({ rows }) => rows === 0)) return false;
  const columns = stored(target, run.undo.fingerprinted);
  const fingerprints = keyFingerprints(target, { columns: key, nullable: [] }, "sample", columns ?? key);
  const { sampled, intact } = await db.one<{ sampled: number; intact: number }>(
    `WITH sample AS MATERIALIZED (${keysOf(target, run, key)} LIMIT ${SAMPLED_KEYS})
     SELECT count(*) AS sampled, count(*) FILTER (WHERE s.fingerprint::bigint IS NOT DISTINCT FROM f.fingerprint) AS intact
     FROM sample s LEFT JOIN (${fingerprints}) f USING (key_id)`,
  );
  if (sampled === 0) return undefined;
  return intact === 0 && (await leftNoTrace(db, target, run, key));
}

/** None of the rows that it added is there, and none that its first step touched is other than it was before. */
async function leftNoTrace(db: Connection, target: Target, run: WritingRun, key: readonly Column[]): Promise<boolean> {
  const { type } = target.period;
  const steps = run.undo.steps
    .map((step, index) => {
      const images = step.columns.map((_, place) => `v${place + 1}`);
      return { ...step, entries: `(${savedEntries(target.ledger, run.run, key, index + 1, ["start", ...images])})` };
    })
    .filter(({ rows }) => rows > 0);
  const [first] = steps;
  if (!first || !stored(target, first.columns)) return false;
  const isRow = `${sameKey(key, staged("c", "k"), named("t"), () => true)} AND ${startOf(target, "t")} = c.start::${type}`;
  const found = (entries: string, ...conditions: (string | false)[]): string =>
    `EXISTS (SELECT 1 FROM ${entries} c JOIN ${qualified(target.name)} t ON ${isRow} WHERE ${allOf(conditions)})`;
  const changed = anyOf(first.columns.map((name, place) => `t.${ident(name)}::text IS DISTINCT FROM c.v${place + 1}`));
  // A row may have been added at a start that another row had left.
  const vacated = steps.flatMap(({ columns, entries }) => {
    const place = columns.indexOf(target.roles.valid_from.name);
    return place < 0 ? [] : `SELECT ${keyNames(key).join(", ")}, v${place + 1} AS start FROM ${entries} e`;
  });
  const isNewStart =
    vacated.length > 0 &&
    `NOT EXISTS (SELECT FROM (${vacated.join(" UNION ALL ")}) o
       WHERE ${sameKey(key, staged("c", "k"), staged("o", "k"), () => true)} AND o.start::${type} = c.start::${type})`;
  const adds = steps.filter(({ op }) => op === "add");
  const lost = allOf([
    ...adds.map(({ entries }) => `NOT ${found(entries, isNewStart)}`),
    first.op !== "add" && `NOT ${found(first.entries, changed)}`,
    // Rows that are merely gone may have been purged.
    (adds.length === 0 || first.op === "remove") && found(first.entries, `NOT (${changed})`),
  ]);
  return (await db.query(`SELECT WHERE ${lost}`)).rowCount > 0;
}

/** `latest` is the latest boundary that the caller has seen in the table, which usually settles it. */
export async function putBack(db: Connection, target: Target, latest?: string | null): Promise<Blocker | undefined> {
  const [run] = await writingRuns(db, target, 1);
  if (!run || (latest && latest === run.boundary) || !(await isLost(db, target, run))) return undefined;
  const [key, side] = [stored(target, run.keyColumns) ?? [], staged("c", "k")];
  const select = `SELECT ${underOwnNames(key, side).join(", ")} FROM (${keysOf(target, run, key)}) c ORDER BY ${comparableList(key, side)}`;
  const found = await evidence(db, target, key, select);
  const name = displayName(target.name);
  return {
    code: "table_put_back",
    cause: `${name} has nothing of what run ${run.run} wrote (${found?.examples}), as if it was put back from an older copy. Its ledger still counts that run.`,
    fix: `Put the newer rows back, or run \`yore undo ${name}\`, which marks the lost runs as undone and changes no row.`,
    rows: found?.rows,
  };
}

/** The latest writing runs that the table has lost, newest first. */
export async function lostRuns(db: Connection, target: Target): Promise<number[]> {
  const reaches = async (time: string): Promise<boolean> => {
    const last = `greatest(${startOf(target, "t")}, CASE WHEN NOT ${isOpen(target, "t")} THEN ${endOf(target, "t")} END)`;
    const later = `SELECT FROM ${qualified(target.name)} t WHERE ${last} >= ${periodOfIso(target, literal(time))} LIMIT 1`;
    return (await db.query(later)).rowCount > 0;
  };
  const lost: number[] = [];
  for (const run of await writingRuns(db, target, "ALL")) {
    const known = await isLost(db, target, run);
    if (!(known ?? (lost.length > 0 && run.boundary !== null && !(await reaches(run.boundary))))) break;
    lost.push(run.run);
  }
  return lost;
}
