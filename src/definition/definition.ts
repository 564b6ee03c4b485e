import type { LayoutName, Role } from "../history/index.ts";
import type { FileFormat } from "./file-formats.ts";
import type { Doubt } from "./options.ts";

export type DefinitionSource =
  | { readonly kind: "table"; readonly name: string }
  | { readonly kind: "query"; readonly sql: string }
  /** Paths are absolute, or `-` for standard input, and patterns have been expanded. */
  | { readonly kind: "files"; readonly paths: readonly string[] };

/** How to read a history table. What is left out comes from the ledger, the table or the layout. */
export interface HistoryOptions {
  /** As typed: SQL rules apply, and the schema may be left out. */
  readonly target: string;
  readonly keyColumns?: readonly string[];
  readonly layout?: LayoutName;
  readonly columns?: Readonly<Partial<Record<Role, string>>>;
  readonly flags?: Readonly<Partial<Record<Role, readonly [string, string]>>>;
  /** A time as text, or null for SQL NULL. */
  readonly endOfTime?: string | null;
  readonly periodEnd?: "exclusive" | "inclusive";
  readonly timeZone?: string;
  readonly workMem?: string;
  readonly ledgerSchema?: string;
  /** Where an option, or one value of it, stands: `histories/customer.yaml:3`. */
  readonly locate?: (option: string, value?: string) => string;
}

/** A definition that is well-formed, but not yet checked against the catalog. */
export interface Definition extends HistoryOptions {
  readonly source: DefinitionSource;
  /** The database that has the source, as `--db` takes it. */
  readonly sourceDb?: string;
  readonly dataColumns?: readonly string[];
  readonly ignoreColumns: readonly string[];
  readonly inplaceColumns: readonly string[];
  readonly excludeColumns: readonly string[];
  readonly onNewColumn?: "add" | "ignore" | "fail";
  readonly onMissingColumn?: "fail" | "keep" | "null";
  readonly updatedAt?: string;
  readonly eventTime?: string;
  readonly eventOrder: readonly string[];
  readonly deletedWhen?: string;
  readonly atColumn?: string;
  readonly atFilename?: boolean;
  readonly distributeBy?: string;
  /** Left undefined when not stated, because the dbt layout must state it. */
  readonly withDelete?: boolean;
  readonly skipIfEmpty: boolean;
  readonly errorIfEmpty: boolean;
  readonly maxDeletePercent: number;
  readonly maxUpdatePercent: number;
  readonly loopQuery?: string;
  readonly duplicates?: "fail" | "identical" | "first" | "last";
  readonly csv: ReadingOptions;
  /** This definition alone as YAML, overrides included, for the ledger and the session store. */
  readonly yaml: string;
}

/** How the source's columns and cells are read. All but the first two are for files. */
export interface ReadingOptions {
  /** A header, or a column of a table or query, to its name in the target. */
  readonly rename: Readonly<Record<string, string>>;
  /** Column to SQL type, for columns that the target lacks. */
  readonly types: Readonly<Record<string, string>>;
  readonly format?: FileFormat;
  readonly sheet?: string;
  readonly rowsAt?: string;
  readonly nullValues: readonly string[];
  readonly raggedRows?: "fail" | "pad" | "skip";
  readonly doubtfulRows: Readonly<Partial<Record<Doubt, string>>>;
  readonly quotedEmpty?: "null" | "text";
  readonly formulaGuard?: "strip" | "keep";
  readonly encoding?: string;
  readonly dateOrder?: "dmy" | "mdy";
  readonly decimal?: "," | ".";
}
