import type { LayoutName, Role } from "../history/index.ts";

export type DefinitionSource =
  | { readonly kind: "table"; readonly name: string }
  | { readonly kind: "query"; readonly sql: string }
  /** Paths are absolute, and patterns have been expanded. */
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
  readonly csv: CsvOptions;
  /** This definition alone as YAML, overrides included, for the ledger and the session store. */
  readonly yaml: string;
}

export interface CsvOptions {
  /** Header to column. */
  readonly rename: Readonly<Record<string, string>>;
  /** Column to SQL type, for columns that the target lacks. */
  readonly types: Readonly<Record<string, string>>;
  readonly encoding?: string;
  readonly dateOrder?: "dmy" | "mdy";
  readonly decimal?: "," | ".";
}
