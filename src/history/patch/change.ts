import type { Access, Cell, Field, Rows } from "../../warehouse/warehouse.ts";
import type { ChangeKind } from "../ledger/entries.ts";

/** What happens to one key at one time. `old` and `new` line up with the set's `valueFields`. */
export interface Change {
  readonly kind: ChangeKind;
  readonly at: string;
  readonly key: readonly Cell[];
  /** Null for an insert. */
  readonly old: readonly Cell[] | null;
  /** Null for a delete. */
  readonly new: readonly Cell[] | null;
  /** The compared columns that differ. */
  readonly changed: readonly string[];
  readonly leftOut: boolean;
}

/** Names and array indexes, from the top of a document down. */
export type JsonPath = readonly (string | number)[];

/** All that is given must hold. */
export interface ChangeFilter {
  readonly kinds?: readonly ChangeKind[];
  /** This column changed. */
  readonly column?: string;
  /** With `column`: it changed from or to this value. */
  readonly old?: Cell;
  readonly new?: Cell;
  /** With a JSON `column`: this part changed, and `old` and `new` are its JSON, or NULL where it is missing. */
  readonly path?: JsonPath;
  /** Exactly this key. */
  readonly key?: readonly Cell[];
  /** A key column contains this text, in any case. */
  readonly keyText?: string;
  /** Its row has no usable time of its own, so it takes the load's. */
  readonly datedByLoad?: boolean;
  readonly leftOut?: boolean;
}

/** One way in which a column changed, and for how many keys. A side that is left out stands for any value. */
export interface ValuePair {
  /** Of a JSON column, as in `ChangeFilter`. */
  readonly path?: JsonPath;
  readonly old?: Cell;
  readonly new?: Cell;
  readonly count: number;
}

export interface ColumnChanges {
  readonly column: string;
  readonly count: number;
}

/** The changes that match a filter, in order of time and key. Any page is quick. */
export interface ChangeList {
  readonly count: number;
  page(access: Access, offset: number, limit: number): Promise<Change[]>;
}

/** The changes of a plan, a run or a diff. */
export interface ChangeSet {
  readonly keyFields: readonly Field[];
  readonly valueFields: readonly Field[];
  /** Numbers the matching changes once, which takes a moment when there are millions. */
  list(access: Access, filter?: ChangeFilter): Promise<ChangeList>;
  /** The first few of each kind that are not left out. */
  sample(access: Access, perKind: number): Promise<Change[]>;
  /** The commonest first. */
  pairs(access: Access, column: string, limit: number): Promise<ValuePair[]>;
  /** For export: `change`, `at`, `changed`, the key, then `old_x` and `new_x` for each column. Without left-out keys. */
  rows(filter?: ChangeFilter): Rows;
}
