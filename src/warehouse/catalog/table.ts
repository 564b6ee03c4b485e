import type { TableName } from "../sql.ts";

/** How two values of a type are compared. */
export type Equality =
  /** The type's own `=`, which lives in `schema`. */
  | { readonly kind: "operator"; readonly schema: string }
  /** The type has no true equality, so values are compared as another. */
  | { readonly kind: "cast"; readonly type: "jsonb" | "jsonb[]" | "text" };

export interface Column {
  readonly name: string;
  /** As SQL, modifiers included: `numeric(5,1)`. */
  readonly type: string;
  /** Under any domains and without modifiers, in a form that casts without cutting: `numeric`, `bpchar`. */
  readonly baseType: string;
  readonly domain: boolean;
  /** The base type's modifier as PostgreSQL stores it, or -1. */
  readonly modifier: number;
  /** pg_type.typcategory: N number, S string, D date or time, B boolean, A array, E enum and so on. */
  readonly category: string;
  readonly collatable: boolean;
  /** As SQL, where it is not the database's default. */
  readonly collation: string | null;
  readonly equality: Equality;
  /** Intervals are compared as text, since their own `=` takes 1 year for 360 days. */
  readonly holdsInterval?: boolean;
  /** Where its type is or holds a domain, enum, composite or range that a user made: the nearest one that does not. */
  readonly plainType?: string | null;
  /** A user made its collation, which only orders values. */
  readonly ownCollation?: boolean;
  /** Of a source's column: what `types` says that it is to be created as. */
  readonly storedAs?: Column;
  /** No row holds NULL. */
  readonly notNull: boolean;
  /** No new row may, although older ones might. */
  readonly refusesNull?: boolean;
  /** The default as SQL. */
  readonly defaultSql: string | null;
  readonly identity: boolean;
  readonly generated: boolean;
  readonly comment: string | null;
}

export interface UniqueKey {
  readonly name: string;
  readonly columns: readonly string[];
  readonly primary: boolean;
  /** It has a WHERE clause. */
  readonly partial: boolean;
  /** No two rows that a SELECT returns can be equal in these columns, with NULL equal to NULL. */
  readonly proven: boolean;
}

export type TableKind = "table" | "partitioned table" | "view" | "materialized view" | "foreign table";

export interface Table extends TableName {
  readonly oid: string;
  readonly kind: TableKind;
  readonly columns: readonly Column[];
  /** The primary key first. */
  readonly uniqueKeys: readonly UniqueKey[];
  /** Null when the table was never analysed. */
  readonly estimatedRows: number | null;
  /** Row-level security applies to this role. */
  readonly rowSecurity: boolean;
  /** A foreign key refers to it. */
  readonly referenced: boolean;
  readonly comment: string | null;
}
