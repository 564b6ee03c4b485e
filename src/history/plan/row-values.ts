/** What a load writes into each column of a row. The only place that knows what the roles hold. */
import { ident, literal } from "../../warehouse/sql.ts";
import { staged } from "../layout/compare-sql.ts";
import { flagValue } from "../layout/flag-sql.ts";
import type { Target } from "../layout/history.ts";
import { flagRoles, type Role, roles } from "../layout/layouts.ts";
import { forever, periodLiteral } from "../layout/period-sql.ts";
import type { Load, LoadColumn } from "./resolve/load.ts";
import { keyNames } from "./row-patch.ts";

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
