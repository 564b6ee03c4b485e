import { closest } from "fastest-levenshtein";

/** "Did you mean …?" for a name that is not among the valid ones; empty when there are none. Case does not count. */
export function suggestNearest(name: string, valid: readonly string[]): string {
  if (valid.length === 0) return "";
  const folded = valid.map((text) => text.toLowerCase());
  return `Did you mean ${valid[folded.indexOf(closest(name.toLowerCase(), folded))]}?`;
}
