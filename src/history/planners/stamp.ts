/** What a run signs its rows with, and what it needs of the server for that. */

import { Refusal } from "../../refusal.ts";
import { anyOf, ident, literal } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { RowShape } from "../load/load.ts";
import type { Survey } from "../load/survey.ts";
import { anyOpenEnd } from "../load/survey.ts";
import type { Moment } from "../table/moments.ts";
import { isDaily } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Work } from "./planner.ts";
import type { Stamp } from "./row-values.ts";

export interface Occasion {
  readonly clock: Moment;
  /** The run's time is the clock's. */
  readonly isNow?: boolean;
  readonly runId?: string;
  /** How the target's open rows end, where a scan has told already. */
  readonly survey?: Pick<Survey, "openEnd">;
}

/** `values` is the staged table whose hashes may need computing. `installing` creates pgcrypto, where that is missing. */
export async function stampOf(
  db: Connection,
  { shape, hasRows }: Work,
  occasion: Occasion,
  values: string,
): Promise<Stamp & { readonly installing: readonly string[] }> {
  const { target } = shape;
  const digest = await findDigest(db, shape, values);
  const habit = occasion.survey ? occasion.survey.openEnd : hasRows ? await anyOpenEnd(db, target) : undefined;
  return {
    run: await runValue(db, target, occasion.runId),
    changedAt: await changedAt(db, target, occasion),
    openEnd: openEndOf(target, habit),
    digest: digest && `${ident(digest.schema)}.digest`,
    installing:
      digest?.installed === false ? [`CREATE EXTENSION IF NOT EXISTS pgcrypto SCHEMA ${ident(digest.schema)}`] : [],
  };
}

/** The stated end, else the table's own habit, else the layout's. */
function openEndOf(target: Target, habit: Survey["openEnd"]): string | null {
  const known = [target.endOfTime, habit, target.ledger.lastLoad?.shape.openEnd].find((end) => end !== undefined);
  if (known !== undefined) return known;
  const required = target.table?.columns.some(
    ({ name, refusesNull }) => refusesNull && name === target.roles.valid_to.name,
  );
  return target.layout.openEnd ?? (required ? "9999-12-31 00:00:00" : null);
}

async function runValue(db: Connection, target: Target, runId: string | undefined): Promise<string> {
  if (runId === undefined) return String(target.ledger.lastRun + 1);
  for (const column of [target.roles.run_start, target.roles.run_end, target.roles.changed_by]) {
    if (!column) continue;
    const value = `${literal(runId)}::${column.baseType}`;
    if (await accepts(db, `SELECT WHERE ${value}::${column.type} = ${value}`)) continue;
    throw new Refusal({
      code: "bad_run_id",
      cause: `--run-id ${runId} does not fit ${column.name}, which is ${column.type}.`,
      fix: "Give an id of that type, or leave it out to use the ledger's run number.",
    });
  }
  return runId;
}

async function changedAt(db: Connection, target: Target, { clock, isNow }: Occasion): Promise<string | null> {
  const column = target.roles.changed_at;
  if (!column) return null;
  const time = isNow && !isDaily(target) ? clock.iso : clock.exact;
  // Cut to the column's precision, which would otherwise round it into the future.
  const digits = Number(/\((\d)\)/.exec(column.type)?.[1] ?? 6);
  const cut = `${time.slice(0, "2024-01-31T08:00:00.".length + digits).padEnd(26, "0")}Z`;
  const { rows } = await db.query(`SELECT ${literal(cut)}::timestamptz::${column.baseType}::text`);
  return rows[0]?.[0] ?? null;
}

/** Where pgcrypto is, or will be; undefined if no hash needs it. */
async function findDigest(
  db: Connection,
  shape: RowShape,
  values: string,
): Promise<{ schema: string; installed: boolean } | undefined> {
  const unfilled = shape.storedColumns.map(
    (column, index) => column.use === "hash" && `coalesce(v${index + 1}, '') = ''`,
  );
  if (!unfilled.some(Boolean)) return undefined;
  const found = await db.one<{ schema: string | null; fallback: string }>(
    `SELECT (SELECT n.nspname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace WHERE extname = 'pgcrypto') AS schema,
       coalesce((SELECT nspname FROM pg_namespace WHERE nspname = 'public'), $1) AS fallback`,
    [shape.target.name.schema],
  );
  if (found.schema) return { schema: found.schema, installed: true };
  const { rowCount } = await db.query(`SELECT FROM ${values} c WHERE ${anyOf(unfilled)} LIMIT 1`);
  return rowCount > 0 ? { schema: found.fallback, installed: false } : undefined;
}
