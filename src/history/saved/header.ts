/** What a saved plan holds: its first part, and the columns of the others. */

import type { Column } from "../../warehouse/catalog/table.ts";
import type { TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { RunKind } from "../ledger/entries.ts";
import type { PatchEntry } from "../patch/patch.ts";
import type { PatchStep } from "../patch/steps.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { withCollation } from "../table/comparing.ts";
import type { StoredShape } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";
import type { SavedColumn } from "./columns.ts";

/** The others do more than write rows of the target. */
export const savableKinds: readonly RunKind[] = ["load", "correct", "retract"];

export interface DatabaseIdentity {
  readonly name: string;
  readonly oid: string;
  /** The cluster's identifier, which its standbys share. Null where the role may not ask. */
  readonly system: string | null;
}

export interface PlanHeader {
  readonly plannedBy: string;
  readonly savedAt: string;
  readonly database: DatabaseIdentity;
  readonly target: TableName;
  readonly ledgerSchema: string;
  /** The flags to state, so that the target is found or created as planned. */
  readonly flags: StoredShape["flags"];
  /** What the plan saw. There are no columns where there was no target. */
  readonly seen: { readonly lastRun: number; readonly hasRows: boolean; readonly columns: readonly SavedColumn[] };
  /** The columns to create, technical ones aside. */
  readonly added: readonly SavedColumn[];
  /** On Citus: the key column by which a new target is distributed. */
  readonly distributedBy?: string;
  readonly key: { readonly columns: readonly string[]; readonly nullable: readonly string[] };
  /** The value columns of the changes, and those of them that are compared. */
  readonly values: readonly string[];
  readonly compared: readonly string[];
  readonly steps: readonly (Pick<PatchStep, "op" | "title"> & { readonly columns: readonly string[] })[];
  readonly entry: PatchEntry;
  readonly summary: Omit<PlanSummary, "blockers" | "missingRights">;
}

export async function identityOf(db: Connection): Promise<DatabaseIdentity & { readonly role: string }> {
  const { mayAsk, ...found } = await db.one<{ name: string; oid: string; role: string; mayAsk: boolean }>(
    `SELECT datname AS name, oid::text, session_user AS role, has_function_privilege('pg_control_system()', 'EXECUTE') AS "mayAsk"
     FROM pg_database WHERE datname = current_database()`,
  );
  const system = mayAsk ? (await db.query("SELECT system_identifier FROM pg_control_system()")).rows[0]?.[0] : null;
  return { ...found, system: system ?? null };
}

/** Column name to type, as SQL. */
export type PartColumns = Readonly<Record<string, string>>;

/** The parts after the header are these, in this order, with one `step` for each. */
interface Parts extends Record<"leftOut" | "keys" | "changes" | "memory", PartColumns> {
  step(written: readonly Pick<Column, "baseType">[]): PartColumns;
}

/** Base types, so that it is the target's own column that rounds or refuses a value, as in any other run. */
function numberedColumns(prefix: "k" | "v", columns: readonly Pick<Column, "baseType">[]): PartColumns {
  return Object.fromEntries(columns.map(({ baseType }, index) => [`${prefix}${index + 1}`, baseType]));
}

export function partColumns({ period }: Target, key: readonly Column[], values: readonly Column[]): Parts {
  const keys = Object.fromEntries(
    key.map((column, index) => [`k${index + 1}`, withCollation(column.baseType, column)]),
  );
  const keyed = { key_id: "bigint", ...keys };
  return {
    leftOut: { key_id: "bigint" },
    keys: { ...keyed, fingerprint: "bigint" },
    changes: {
      id: "bigint",
      ...keyed,
      at: "timestamptz",
      kind: "text",
      by_load: "boolean",
      ...numberedColumns("v", values),
      old: "text[]",
      differs: "boolean[]",
    },
    memory: { ...keyed, at: period.type, kind: "text", since: period.type, exact: "timestamptz", rank: "text[]" },
    step: (written: readonly Pick<Column, "baseType">[]): PartColumns => ({
      ...keyed,
      start: period.type,
      ...numberedColumns("v", written),
    }),
  };
}
