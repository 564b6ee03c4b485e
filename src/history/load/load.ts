import type { Definition } from "../../definition/definition.ts";
import type { Source } from "../../source/source.ts";
import { matchColumn } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { ident } from "../../warehouse/sql.ts";
import type { NewColumn } from "../patch/summary.ts";
import type { Target } from "../table/target.ts";

/** When and for which keys a definition is loaded. Times are text as typed, read in the history's time zone. */
export interface LoadOptions {
  readonly at?: string;
  /** A time, `open` or `next`. */
  readonly until?: string;
  /** The number of the run whose time to use. */
  readonly restate?: number;
  readonly where?: string;
  readonly leaveOut?: string;
  readonly atColumn?: string;
  readonly atFilename?: boolean;
  /** Written to the run roles in place of the ledger's run number. */
  readonly runId?: string;
  /** Why, for the ledger. */
  readonly note?: string;
}

/** A column as the target has it, or will have it, and what the load does with it. */
export interface LoadColumn extends Column {
  /**
   * Beside the definition's roles: `hash` is one of BIS's, `carried` keeps the previous version's value, and
   * `excluded` and `own` are only copied when a row is split. In a new version, `own` takes its default.
   */
  readonly use: "key" | "data" | "ignore" | "inplace" | "hash" | "carried" | "excluded" | "own";
  /** Undefined where the source lacks it. */
  readonly source: Column | undefined;
  /** The source has lost it, and `on_missing_column` says what it holds. With `null`, it counts as read. */
  readonly lost?: "keep" | "null";
  /** The target does not have it yet. */
  readonly isNew: boolean;
}

/** What a run does with each column of its target. */
export interface RowShape {
  readonly target: Target;
  readonly keyColumns: readonly LoadColumn[];
  /** The data, ignored and in-place columns: what a preview shows. */
  readonly valueColumns: readonly LoadColumn[];
  /** The value columns, then every other column that a version takes along. Staged as v1 …. */
  readonly storedColumns: readonly LoadColumn[];
  readonly dataColumns: readonly LoadColumn[];
  /** What the data hash is over: the data columns as listed, with any key column that is listed among them. */
  readonly hashedColumns: readonly LoadColumn[];
  /** Rows have an id of their own, so none may be merged away or given a new start. */
  readonly rowsHaveIds: boolean;
  /** The names under `exclude_columns`. */
  readonly excluded?: readonly string[];
}

/** A definition, resolved against the catalog. */
export interface Load extends RowShape {
  readonly definition: Definition;
  readonly options: LoadOptions;
  readonly source: Source;
  readonly withDelete: boolean;
  /** The source's column that `updated_at` or `event_time` names. */
  readonly rowTime: Column | undefined;
  /** Those that `event_order` names. */
  readonly order: readonly Column[];
  readonly newColumns: readonly NewColumn[];
  /** Once some values are known not to fit: true of the source's rows `s` whose key does, and whose other values do. */
  readonly fitting?: { readonly key: string; readonly values: string };
}

export function isUsedAs(...uses: LoadColumn["use"][]): (column: Column) => boolean {
  return (column) => uses.includes((column as LoadColumn).use);
}

/** Like `isUsedAs`, for the columns that the source has. */
export function isReadAs(...uses: LoadColumn["use"][]): (column: Column) => boolean {
  return (column) => isUsedAs(...uses)(column) && (column as LoadColumn).source !== undefined;
}

/** The value columns that a snapshot does not have, which is without the source's columns that are `missing`. */
export function lackedColumns({ valueColumns }: RowShape, missing: readonly string[]): LoadColumn[] {
  return valueColumns.filter(({ source }) => !source || missing.includes(source.name));
}

/** The columns that the run creates, technical ones aside, in the source's order. */
export function addedColumns({ source, keyColumns, valueColumns }: Load): LoadColumn[] {
  const added = [...keyColumns, ...valueColumns].filter((column) => column.isNew);
  return source.columns.flatMap((column) => added.find((each) => each.source === column) ?? []);
}

/** The column of the source's relation that tells a replay's snapshots apart, as SQL. */
export function datingColumn({ source, options }: Load): string | undefined {
  const name = source.dated?.column ?? (options.atColumn && matchColumn(source.columns, options.atColumn)?.name);
  return name ? ident(name) : undefined;
}
