import { closest, distance } from "fastest-levenshtein";

const MOST_LISTED = 12;

/** A slip of the hand, two letters swapped, or a part of the other. A schema in front makes two names no closer. */
function isClose(typed: string, known: string): boolean {
  const [own = "", other = ""] = [typed, known].map((name) => name.split(".").at(-1));
  const letters = (name: string): string => [...name].sort().join("");
  const isPart = Math.min(own.length, other.length) > 2 && (own.includes(other) || other.includes(own));
  return isPart || distance(own, other) <= Math.max(1, own.length / 3) || letters(own) === letters(other);
}

/** "Did you mean …?" where a valid name is close, whatever its case; else all of a few; else nothing. */
export function suggestNearest(name: string, valid: readonly string[]): string {
  const [typed, folded] = [name.toLowerCase(), valid.map((text) => text.toLowerCase())];
  const close = folded.filter((known) => isClose(typed, known));
  if (close.length > 0) return `Did you mean ${valid[folded.indexOf(closest(typed, close))]}?`;
  return valid.length > 0 && valid.length <= MOST_LISTED
    ? `There ${valid.length > 1 ? "are" : "is"} ${valid.join(", ")}.`
    : "";
}
