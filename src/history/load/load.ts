import type { Definition } from "../../definition/definition.ts";
import type { Source } from "../../source/source.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { LoadOptions, NewColumn } from "../patch/summary.ts";
import type { Target } from "../table/target.ts";

/** A column as the target has it, or will have it, and what the load does with it. */
export interface LoadColumn extends Column {
  /**
   * Beside the definition's roles: `hash` is one of BIS's, `carried` keeps the previous version's value, and
   * `excluded` is only copied when a row is split.
   */
  readonly use: "key" | "data" | "ignore" | "inplace" | "hash" | "carried" | "excluded";
  /** Undefined where the source lacks it. */
  readonly source: Column | undefined;
  /** The target does not have it yet. */
  readonly isNew: boolean;
}

/** A definition, resolved against the catalog. */
export interface Load {
  readonly definition: Definition;
  readonly options: LoadOptions;
  readonly target: Target;
  readonly source: Source;
  readonly withDelete: boolean;
  readonly keyColumns: readonly LoadColumn[];
  /** The data, ignored and in-place columns: what a preview shows. */
  readonly valueColumns: readonly LoadColumn[];
  /** The value columns, then every other column that a version takes along. Staged as v1 …. */
  readonly storedColumns: readonly LoadColumn[];
  readonly dataColumns: readonly LoadColumn[];
  /** What the data hash is over: the data columns as listed, with any key column that is listed among them. */
  readonly hashedColumns: readonly LoadColumn[];
  readonly newColumns: readonly NewColumn[];
  /** Rows have an id of their own, so none may be merged away or given a new start. */
  readonly rowsHaveIds: boolean;
}

export function isUsedAs(...uses: LoadColumn["use"][]): (column: Column) => boolean {
  return (column) => uses.includes((column as LoadColumn).use);
}

/** Like `isUsedAs`, for the columns that the source has. */
export function isReadAs(...uses: LoadColumn["use"][]): (column: Column) => boolean {
  return (column) => isUsedAs(...uses)(column) && (column as LoadColumn).source !== undefined;
}

/** The columns that the run creates, technical ones aside, in the source's order. */
export function addedColumns({ source, keyColumns, valueColumns }: Load): LoadColumn[] {
  const added = [...keyColumns, ...valueColumns].filter((column) => column.isNew);
  return source.columns.flatMap((column) => added.find((each) => each.source === column) ?? []);
}
