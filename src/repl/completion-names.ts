import type { TableEntry } from "../commands/tables.ts";
import { sqlKeywords } from "../format/sql-keywords.ts";
import { displayIdent, ident } from "../warehouse/sql.ts";
import type { Candidate } from "./editor-state.ts";

/** What completion may ask of the warehouse. */
export interface Names {
  readonly demo: boolean;
  tables(): Promise<readonly TableEntry[]>;
  /** The table is named as in SQL. */
  columns(table: string): Promise<readonly string[]>;
}

/** The end of the text before the cursor, and what could stand in its place. */
export interface Offer {
  readonly typed: string;
  readonly candidates: readonly Candidate[];
}

const bare = (text: string): string => text.replace(/["']/g, "").toLowerCase();

/** Case and quotes do not count. */
export function startsAs(text: string, typed: string): boolean {
  return bare(text).startsWith(bare(typed));
}

export function matching(texts: readonly string[], typed: string, kind: Candidate["kind"]): Candidate[] {
  return texts.filter((text) => startsAs(text, typed)).map((text) => ({ text, kind }));
}

/** Quoted where it would be folded, or be taken for a keyword. */
export function sqlName(name: string): string {
  return sqlKeywords.has(name) || name === "user" ? ident(name) : displayIdent(name);
}

/** A table is found by its own name too, and comes with its schema unless that is public. */
export function tableCandidates(tables: readonly TableEntry[], typed: string): Candidate[] {
  if (typed.includes(".")) {
    return matching(
      tables.map(({ schema, name }) => `${sqlName(schema)}.${sqlName(name)}`),
      typed,
      "table",
    );
  }
  const schemas = [...new Set(tables.map(({ schema }) => `${sqlName(schema)}.`))];
  const named = tables.filter(({ name }) => startsAs(name, typed));
  const texts = named.map(({ schema, name }) => (schema === "public" ? "" : `${sqlName(schema)}.`) + sqlName(name));
  return [...matching(schemas, typed, "schema"), ...matching(texts, "", "table")];
}
