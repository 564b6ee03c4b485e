import { displayIdent } from "../../src/warehouse/sql.ts";

/** Completes the last word of a condition with a column's name. */
export function columnSuggester(columns: readonly { readonly name: string }[]): (typed: string) => string[] {
  const names = columns.map(({ name }) => displayIdent(name));
  return (typed) => {
    const word = /(?<=^|[\s(,])"?[\p{L}_][\p{L}\p{N}_]*$|^$/u.exec(typed)?.[0];
    if (word === undefined) return [];
    const start = word.replace('"', "").toLowerCase();
    const fitting = names.filter((name) => name.replace('"', "").toLowerCase().startsWith(start));
    return fitting.map((name) => typed.slice(0, typed.length - word.length) + name);
  };
}
