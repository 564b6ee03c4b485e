import type { Problem } from "../../refusal.ts";
import type { Column, Table } from "../../warehouse/catalog/table.ts";
import type { TableName } from "../../warehouse/sql.ts";
import type { FlagRole, Layout, Role } from "./layouts.ts";
import type { StoredShape } from "./stored-shape.ts";

export interface RoleColumn {
  readonly name: string;
  /** As SQL. For a target still to be created, with its constraints. */
  readonly type: string;
  readonly baseType: string;
}

export type RoleColumns = Readonly<Partial<Record<Role, RoleColumn>> & Record<"valid_from" | "valid_to", RoleColumn>>;

export interface PeriodType {
  readonly type: "date" | "timestamp" | "timestamptz";
  /** Digits after the second. */
  readonly precision: number;
}

export type EndStep = "day" | "second" | "millisecond" | "microsecond";

/** Where one target's ledger is, and where it stands. */
export interface Ledger {
  readonly target: TableName;
  readonly runs: TableName;
  readonly undo: TableName;
  /** What is known of single keys beyond their rows: see ledger/memory.ts. */
  readonly memory: TableName;
  readonly runsExist: boolean;
  readonly undoExists: boolean;
  readonly memoryExists: boolean;
  /** It exists and this role may read it. */
  readonly readable: boolean;
  /** 0 before the first run. Runs and undos are numbered together, for each target. */
  readonly lastRun: number;
  /** The run at which the target last started afresh. Earlier entries say nothing of its rows. */
  readonly firstRun: number;
  readonly leftRows: boolean;
  /** How many rows the last run altered, if this role may know. */
  readonly lastAltered: number;
  /** How the latest run that still stands read the target. The target's readers know it without `readable`. */
  readonly lastLoad?: { readonly keyColumns: readonly string[]; readonly shape: StoredShape };
}

/** A target and how to read it, before its key is known. */
export interface Target {
  readonly name: TableName;
  /** Undefined until the first apply creates it. */
  readonly table: Table | undefined;
  readonly layout: Layout;
  /** Only the roles that have a column. */
  readonly roles: RoleColumns;
  /** Those of them that only a usual name has given a column. */
  readonly guessed?: readonly Role[];
  /** The true and the false value of each flag, as text. */
  readonly flags: Readonly<Record<FlagRole, readonly [string, string]>>;
  readonly period: PeriodType;
  /** The stated `to` of an open version: null for SQL NULL, undefined to follow the table. */
  readonly endOfTime: string | null | undefined;
  /** With inclusive ends: how long before the next start a version's stored end lies. */
  readonly endStep?: EndStep;
  /** Its rows speak against the way in which its ends would be read, so it must be neither read nor written. */
  readonly endsInDoubt?: Problem;
  readonly timeZone: string;
  readonly workMem?: string;
  readonly ledger: Ledger;
  /** The database has Citus, so its tables may lie on other servers. */
  readonly cluster: boolean;
}

/** A history table that exists, with its key. */
export interface History extends Target {
  readonly table: Table;
  readonly keyColumns: readonly Column[];
  /** All but the key and the technical columns, in the table's order. */
  readonly valueColumns: readonly Column[];
}

/** The columns of an existing target that play no role. */
export function plainColumns(target: Target): Column[] {
  const technical = new Set(Object.values(target.roles).map((column) => column.name));
  return (target.table?.columns ?? []).filter((column) => !technical.has(column.name));
}
