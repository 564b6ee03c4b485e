import { closest } from "fastest-levenshtein";

/** "Did you mean …?" for a name that is not among the valid ones; empty when there are none. */
export function suggestNearest(name: string, valid: readonly string[]): string {
  return valid.length === 0 ? "" : `Did you mean ${closest(name, valid)}?`;
}
