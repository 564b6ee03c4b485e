/** What a load writes into each column of a row. The only place that knows what the roles hold. */

import { Refusal } from "../../refusal.ts";
import { anyOf, ident, literal } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Load, LoadColumn } from "../load/load.ts";
import type { Schedule } from "../load/schedule.ts";
import { keyNames } from "../patch/steps.ts";
import { staged } from "../table/comparing.ts";
import { flagValue } from "../table/flags.ts";
import { flagRoles, type Role, roles } from "../table/layouts.ts";
import { forever, periodLiteral } from "../table/periods.ts";
import type { Target } from "../table/target.ts";

/** What a run signs its rows with. */
export interface Stamp {
  readonly run: string;
  /** As text of the `changed_at` column's type. */
  readonly changedAt: string | null;
  readonly openEnd: string | null;
  /** The schema of pgcrypto, where hashes are to be computed. */
  readonly digestSchema: string | undefined;
}

/** A row's place in its key's history, each part as SQL. `stop` is infinity while open. */
export interface RowState {
  readonly start?: string;
  readonly stop: string;
  readonly deleted: string;
  readonly latest: string;
  readonly reasonStart?: string;
  readonly reasonEnd: string;
}

export type RoleValues = Partial<Record<Role, string>>;

/** The roles that follow from a row's state. */
export function stateRoles(load: Load, stamp: Stamp, state: RowState): RoleValues {
  const open = `${state.stop} = ${forever(load.target)}`;
  return {
    valid_from: state.start,
    valid_to: `CASE WHEN ${open} THEN ${periodLiteral(load.target, stamp.openEnd)} ELSE ${state.stop} END`,
    is_current: `${open} AND NOT (${state.deleted})`,
    is_latest: state.latest,
    reason_start: state.reasonStart,
    reason_end: state.reasonEnd,
    run_end: `CASE WHEN NOT ${open} THEN ${literal(stamp.run)} END`,
    ...touchRoles(stamp),
  };
}

/** The roles that closing a version overwrites, where the target has them. */
export function closingRoles(target: Target): { role: Role; name: string }[] {
  const closing = ["valid_to", "is_current", "is_latest", "reason_end", "run_end", "changed_by", "changed_at"] as const;
  return closing.flatMap((role) => (target.roles[role] ? [{ role, name: target.roles[role].name }] : []));
}

export function touchRoles(stamp: Stamp): RoleValues {
  return { changed_by: literal(stamp.run), changed_at: literal(stamp.changedAt) };
}

/** Role values as column values. Roles that the target has no column for are dropped; flags are given as conditions. */
export function roleColumns({ target }: Load, values: RoleValues): Map<string, string> {
  return new Map(
    roles.flatMap((role) => {
      const [column, value] = [target.roles[role], values[role]];
      if (!column || value === undefined) return [];
      const flag = flagRoles.find((candidate) => candidate === role);
      return [[column.name, flag ? flagValue(target, flag, value) : `(${value})::${column.baseType}`]];
    }),
  );
}

/** BIS's hash of some values. `digest` is the name of pgcrypto's function. */
export function hashSql(digest: string, values: readonly string[]): string {
  return `encode(${digest}(ROW(${values.join(", ")})::text, 'sha1'), 'hex')`;
}

/** The stored columns that `only` picks, from the staged row `c`. Hashes that it lacks are computed. */
export function storedValues(
  load: Load,
  stamp: Stamp,
  only: (column: LoadColumn) => boolean = () => true,
): Map<string, string> {
  const { storedColumns, keyColumns, hashedColumns, target } = load;
  const stagedValue = (column: LoadColumn): string =>
    column.use === "key"
      ? staged("c", "k")(column, keyColumns.indexOf(column))
      : staged("c", "v")(column, storedColumns.indexOf(column));
  const hashed = (column: LoadColumn): string => {
    const parts = column.name === target.roles.hash_key?.name ? keyColumns : hashedColumns;
    return `coalesce(nullif(${stagedValue(column)}, ''), ${hashSql(`${ident(String(stamp.digestSchema))}.digest`, parts.map(stagedValue))})`;
  };
  return new Map(
    storedColumns
      .filter(only)
      .map((column) => [
        column.name,
        column.use === "hash" && stamp.digestSchema ? hashed(column) : stagedValue(column),
      ]),
  );
}

/** Every column of a new row, from the staged row `c`. */
export function newRow(load: Load, stamp: Stamp, state: RowState): Map<string, string> {
  const keys = keyNames(load.keyColumns, "c");
  const technical = roleColumns(load, {
    ...stateRoles(load, stamp, { ...state, start: "c.start" }),
    is_deleted: state.deleted,
    run_start: literal(stamp.run),
    // dbt closes a version by this id alone. Its own recipe joins the key with bars, which two keys can share.
    dbt_scd_id: `md5(ROW(${keys.join(", ")}, c.start)::text)`,
    dbt_updated_at: "c.start",
  });
  const key = load.keyColumns.flatMap((column, index) =>
    column.generated ? [] : [[column.name, String(keys[index])] as const],
  );
  return new Map([...key, ...storedValues(load, stamp), ...technical]);
}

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
