import { Refusal } from "../../refusal.ts";
import { anyOf, literal } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Load } from "./resolve/load.ts";
import type { Stamp } from "./row-values.ts";
import type { Schedule } from "./time/schedule.ts";
import { accepts } from "./value-errors.ts";

/** The stated end, else the table's own habit, else the layout's. */
function openEndOf({ target }: Load, { survey }: Schedule): string | null {
  const known = [target.endOfTime, survey.openEnd, target.ledger.lastLoad?.shape.openEnd].find(
    (end) => end !== undefined,
  );
  if (known !== undefined) return known;
  const required = target.table?.columns.some(({ name, notNull }) => notNull && name === target.roles.valid_to.name);
  return target.layout.openEnd ?? (required ? "9999-12-31 00:00:00" : null);
}

/** `values` is the staged table whose hashes may need computing. */
export async function stampOf(
  db: Connection,
  load: Load,
  schedule: Schedule,
  values: string,
): Promise<Stamp & { installsPgcrypto: boolean }> {
  const digest = await findDigest(db, load, values);
  return {
    run: await runValue(db, load),
    changedAt: await changedAt(db, load, schedule),
    openEnd: openEndOf(load, schedule),
    digestSchema: digest?.schema,
    installsPgcrypto: digest?.installed === false,
  };
}

async function runValue(db: Connection, { target, options }: Load): Promise<string> {
  const { runId } = options;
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

async function changedAt(db: Connection, { target }: Load, { clock, isNow }: Schedule): Promise<string | null> {
  const column = target.roles.changed_at;
  if (!column) return null;
  const time = isNow && target.period.type !== "date" ? clock.iso : clock.exact;
  // Cut to the column's precision, which would otherwise round it into the future.
  const digits = Number(/\((\d)\)/.exec(column.type)?.[1] ?? 6);
  const cut = `${time.slice(0, "2024-01-31T08:00:00.".length + digits).padEnd(26, "0")}Z`;
  const { rows } = await db.query(`SELECT ${literal(cut)}::timestamptz::${column.baseType}::text`);
  return rows[0]?.[0] ?? null;
}

/** Where pgcrypto is, or will be; undefined if no hash needs it. */
async function findDigest(
  db: Connection,
  load: Load,
  values: string,
): Promise<{ schema: string; installed: boolean } | undefined> {
  const unfilled = load.storedColumns.map(
    (column, index) => column.use === "hash" && `coalesce(v${index + 1}, '') = ''`,
  );
  if (!unfilled.some(Boolean)) return undefined;
  const [found] = await db.records<{ schema: string | null; fallback: string }>(
    `SELECT (SELECT n.nspname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace WHERE extname = 'pgcrypto') AS schema,
       coalesce((SELECT nspname FROM pg_namespace WHERE nspname = 'public'), $1) AS fallback`,
    [load.target.name.schema],
  );
  if (found?.schema) return { schema: found.schema, installed: true };
  const { rowCount } = await db.query(`SELECT FROM ${values} c WHERE ${anyOf(unfilled)} LIMIT 1`);
  return rowCount > 0 ? { schema: String(found?.fallback), installed: false } : undefined;
}
