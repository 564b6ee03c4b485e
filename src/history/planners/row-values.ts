/** What a run writes into each column of a row. The only place that knows what the roles hold. */

import { literal } from "../../warehouse/sql.ts";
import type { LoadColumn, RowShape } from "../load/load.ts";
import { keyNames } from "../patch/steps.ts";
import { hashSql, staged } from "../table/comparing.ts";
import { flagValue } from "../table/flags.ts";
import { flagRoles, type Role, roles } from "../table/layouts.ts";
import { endToStore, forever, periodLiteral } from "../table/periods.ts";
import type { Target } from "../table/target.ts";

/** What a run signs its rows with. */
export interface Stamp {
  readonly run: string;
  /** As text of the `changed_at` column's type. */
  readonly changedAt: string | null;
  readonly openEnd: string | null;
  /** pgcrypto's function, where hashes are to be computed. */
  readonly digest: string | undefined;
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
export function stateRoles(shape: RowShape, stamp: Stamp, state: RowState): RoleValues {
  const open = `${state.stop} = ${forever(shape.target)}`;
  return {
    valid_from: state.start,
    valid_to: `CASE WHEN ${open} THEN ${periodLiteral(shape.target, stamp.openEnd)} ELSE ${endToStore(shape.target, state.stop)} END`,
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
export function roleColumns({ target }: RowShape, values: RoleValues): Map<string, string> {
  return new Map(
    roles.flatMap((role) => {
      const [column, value] = [target.roles[role], values[role]];
      if (!column || value === undefined) return [];
      const flag = flagRoles.find((candidate) => candidate === role);
      return [[column.name, flag ? flagValue(target, flag, value) : `(${value})::${column.baseType}`]];
    }),
  );
}

/** The stored columns that `only` picks, from the staged row `c`. Hashes that it lacks are computed. */
export function storedValues(
  shape: RowShape,
  stamp: Stamp,
  only: (column: LoadColumn) => boolean = () => true,
): Map<string, string> {
  const { storedColumns, keyColumns, hashedColumns, target } = shape;
  const stagedValue = (column: LoadColumn): string =>
    column.use === "key"
      ? staged("c", "k")(column, keyColumns.indexOf(column))
      : staged("c", "v")(column, storedColumns.indexOf(column));
  const hashed = (column: LoadColumn): string => {
    const parts = column.name === target.roles.hash_key?.name ? keyColumns : hashedColumns;
    return `coalesce(nullif(${stagedValue(column)}, ''), ${hashSql(`${stamp.digest}`, parts.map(stagedValue))})`;
  };
  return new Map(
    storedColumns
      .filter(only)
      .map((column) => [column.name, column.use === "hash" && stamp.digest ? hashed(column) : stagedValue(column)]),
  );
}

/** What dbt and dlt need, all derived from a version's start. */
export function dbtRoles({ keyColumns }: RowShape, start: string): RoleValues {
  // dbt closes a version by this id alone. Its own recipe joins the key with bars, which two keys can share.
  const id = `md5(ROW(${keyNames(keyColumns, "c").join(", ")}, ${start})::text)`;
  return { dbt_scd_id: id, row_id: id, dbt_updated_at: start };
}

/** Every column of a new row, from the staged row `c`. Only a copy of a row keeps the values of the target's own. */
export function newRow(shape: RowShape, stamp: Stamp, state: RowState, isCopy: boolean = false): Map<string, string> {
  const keys = keyNames(shape.keyColumns, "c");
  const technical = roleColumns(shape, {
    ...stateRoles(shape, stamp, { ...state, start: "c.start" }),
    is_deleted: state.deleted,
    run_start: literal(stamp.run),
    ...dbtRoles(shape, "c.start"),
  });
  const key = shape.keyColumns.flatMap((column, index) =>
    column.generated ? [] : [[column.name, String(keys[index])] as const],
  );
  return new Map([...key, ...storedValues(shape, stamp, (column) => isCopy || column.use !== "own"), ...technical]);
}
