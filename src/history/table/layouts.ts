/** A layout is data: which column plays which role. */

import type { EndStep } from "./target.ts";

export const roleMeanings = {
  valid_from: "When this version became valid",
  valid_to: "When this version stopped being valid",
  is_current: "Whether this version is open and not deleted",
  is_latest: "Whether this is the key's newest row, deleted or not",
  is_deleted: "Whether this row is a tombstone for a deleted key",
  reason_start: "Why this version opened: I for an insert, U for an update",
  reason_end: "Why this version ended: U for an update, D for a delete",
  run_start: "The run that wrote this row",
  run_end: "The run that closed this row",
  changed_by: "The run that last inserted or changed this row",
  changed_at: "The clock time of the run that last inserted or changed this row",
  hash_key: "SHA-1 of the key columns",
  hash_data: "SHA-1 of the data columns",
  dbt_scd_id: "The id by which dbt closes this version",
  dbt_updated_at: "The time of the change that opened this version, for dbt",
  row_id: "An id for this row, made from its key and start",
} as const;

export type Role = keyof typeof roleMeanings;
export const roles = Object.keys(roleMeanings) as Role[];

export const flagRoles = ["is_current", "is_latest", "is_deleted"] as const satisfies Role[];
export type FlagRole = (typeof flagRoles)[number];

export const layoutNames = ["standard", "bis", "datasqill", "dbt", "dlt", "fivetran"] as const;
export type LayoutName = (typeof layoutNames)[number];

export interface LayoutColumn {
  readonly name: string;
  /** Its type and constraints in a created target. Without one, it is filled where present but never created. */
  readonly create?: string;
  readonly flag?: readonly [string, string];
}

export interface Layout {
  readonly name: LayoutName;
  readonly columns: Readonly<Partial<Record<Role, LayoutColumn>> & Record<"valid_from" | "valid_to", LayoutColumn>>;
  /** The `to` of an open version. */
  readonly openEnd: string | null;
  /** How the tool ends a version, where it has only one way: at the next start, or this long before. */
  readonly ends?: "exclusive" | EndStep;
  /** The tool's own default differs from yore's, so `with_delete` must be stated. */
  readonly mustStateDelete?: boolean;
  /** Indexes that the tool expects of a created target, beside the one that guards the open version. */
  readonly index?: "current_hash" | "key_and_start";
}

export const layouts: Readonly<Record<LayoutName, Layout>> = {
  standard: {
    name: "standard",
    openEnd: null,
    columns: {
      valid_from: { name: "valid_from", create: "timestamptz NOT NULL" },
      valid_to: { name: "valid_to", create: "timestamptz" },
      reason_start: { name: "reason_start", create: "char(1)" },
      reason_end: { name: "reason_end", create: "char(1)" },
      run_start: { name: "run_start", create: "bigint" },
      run_end: { name: "run_end", create: "bigint" },
    },
  },
  bis: {
    name: "bis",
    openEnd: null,
    index: "current_hash",
    columns: {
      valid_from: { name: "dwh_effective_from", create: "timestamptz NOT NULL DEFAULT current_timestamp" },
      valid_to: { name: "dwh_effective_to", create: "timestamptz" },
      is_current: { name: "dwh_effective_current", create: "boolean NOT NULL DEFAULT true" },
      reason_start: { name: "dwh_reason_start", create: "char(1)" },
      reason_end: { name: "dwh_reason_end", create: "char(1)" },
      run_start: { name: "dwh_worker_start", create: "integer" },
      run_end: { name: "dwh_worker_end", create: "integer" },
      hash_key: { name: "dwh_hash_pk", create: "varchar(130)" },
      hash_data: { name: "dwh_hash_data", create: "varchar(130)" },
    },
  },
  datasqill: {
    name: "datasqill",
    openEnd: "9999-12-31 00:00:00",
    index: "key_and_start",
    columns: {
      valid_from: { name: "valid_from_dt", create: "timestamp(0) NOT NULL" },
      valid_to: { name: "invalid_from_dt", create: "timestamp(0)" },
      is_current: { name: "is_current_and_active", create: "char(1)" },
      is_latest: { name: "is_latest_period", create: "char(1)" },
      is_deleted: { name: "is_deleted", create: "char(1)" },
      run_start: { name: "ins_by", create: "bigint" },
      changed_by: { name: "upd_by", create: "bigint" },
      changed_at: { name: "last_changed_dt", create: "timestamp(0)" },
    },
  },
  dbt: {
    name: "dbt",
    openEnd: null,
    ends: "exclusive",
    mustStateDelete: true,
    columns: {
      dbt_scd_id: { name: "dbt_scd_id", create: "text" },
      dbt_updated_at: { name: "dbt_updated_at", create: "timestamp" },
      valid_from: { name: "dbt_valid_from", create: "timestamp" },
      valid_to: { name: "dbt_valid_to", create: "timestamp" },
      is_deleted: { name: "dbt_is_deleted", flag: ["True", "False"] },
    },
  },
  dlt: {
    name: "dlt",
    openEnd: null,
    ends: "exclusive",
    columns: {
      valid_from: { name: "_dlt_valid_from", create: "timestamptz" },
      valid_to: { name: "_dlt_valid_to", create: "timestamptz" },
      run_start: { name: "_dlt_load_id", create: "varchar NOT NULL" },
      row_id: { name: "_dlt_id", create: "varchar NOT NULL" },
    },
  },
  fivetran: {
    name: "fivetran",
    openEnd: "9999-12-31 23:59:59.999+00",
    ends: "millisecond",
    index: "key_and_start",
    columns: {
      valid_from: { name: "_fivetran_start", create: "timestamptz NOT NULL" },
      valid_to: { name: "_fivetran_end", create: "timestamptz" },
      is_current: { name: "_fivetran_active", create: "boolean" },
      changed_at: { name: "_fivetran_synced", create: "timestamptz" },
    },
  },
};

/** What a copying tool wrote may be the source of another's history, so those come late. */
const PRECEDENCE: readonly LayoutName[] = ["dbt", "datasqill", "bis", "dlt", "fivetran", "standard"];

/** The layout whose period columns a table has. A tool's own names win, as a source may bring a `valid_from`. */
export function recogniseLayout(columnNames: readonly string[]): LayoutName | undefined {
  const present = new Set(columnNames.map((name) => name.toLowerCase()));
  return PRECEDENCE.find((name) => {
    const { valid_from, valid_to } = layouts[name].columns;
    return present.has(valid_from.name) && present.has(valid_to.name);
  });
}
