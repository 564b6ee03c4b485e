import type { Problem } from "../refusal.ts";
import type { Column, UniqueKey } from "../warehouse/catalog/table.ts";
import type { Scratch } from "../warehouse/scratch.ts";
import type { TableName } from "../warehouse/sql.ts";

/** A table, query, loop or set of files, as one relation. */
export interface Source {
  /** For people: `stage.customer`, `query`, `export.csv`. */
  readonly label: string;
  /** The name of a table or view. It is valid until the plan's transaction ends. */
  readonly relation: string;
  readonly columns: readonly Column[];
  readonly uniqueKeys: readonly UniqueKey[];
  /** Row-level security may hide rows from this role, also beneath a view or query. */
  readonly rowSecurity: boolean;
  /** It was copied from another database, where some roles see only some of its rows or columns. */
  readonly protectedAfar?: boolean;
  /** Its rows are in a table, in a temporary copy, or worked out anew at each read, as a view's or foreign table's are. */
  readonly kept: "stored" | "copied" | "computed";
  /** The loop query gave no row. `relation` and `columns` are then not to be used. */
  readonly skipped: boolean;
  readonly notices: readonly string[];
  /** Doubts that stop `apply`. The rows in doubt are not in `relation`, and their keys are in `spared`. */
  readonly blockers?: readonly Problem[];
  /**
   * The keys of rows that were left out, which must not be taken as deleted: a relation with the key columns under
   * their names and types in `columns`, and in a replay the dating column, where NULL stands for every snapshot.
   * Its rows are distinct, and none of them is in `relation`.
   */
  readonly spared?: string;
  /** With times from file names: which column of `relation` (not among `columns`) holds a row's index in `files`. */
  readonly dated?: { readonly column: string; readonly files: readonly DatedFile[] };
}

export interface DatedFile {
  readonly name: string;
  /** `2024-01-31` or `2024-01-31 08:00:00`, perhaps with a zone; empty with `eachFile` where the name has none. */
  readonly date: string;
  /** Columns that other files have and this one lacks. */
  readonly missing: readonly string[];
}

export interface SourceRequest {
  readonly target: TableName;
  /** Those of an existing target, less its technical columns; else none. */
  readonly targetColumns: readonly Column[];
  /** The key, where the definition, the ledger or the target tells it. */
  readonly keyColumns?: readonly string[];
  readonly atFilename: boolean;
  /** Tell the files apart in `dated`, in the order given, whatever their names and columns. */
  readonly eachFile?: boolean;
  /** `--where`, for a source that can apply it early. The load applies it in any case. */
  readonly where?: string;
  /** The caller answers the refusal `table_replaced` with a new transaction, in which it no longer sets this. */
  readonly mayStartAgain?: boolean;
  /** The load is for the present: no time was given for it. */
  readonly atNow?: boolean;
  /** The column that dates each row of a replay. */
  readonly atColumn?: string;
  /** Holds what the source needs to stage; the caller drops it. */
  readonly scratch: Scratch;
  progress(step: string): void;
}
