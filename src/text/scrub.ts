/** Takes a person's values out of free text: conditions, notes, file names and commands. */

export type Scrubber = (text: string) => string;

/** Without what SQL, YAML and shells put in or around a value to quote it. */
function unquoted(text: string): string {
  return text
    .toLowerCase()
    .replace(/['"\\]/g, "")
    .replace(/\s+/g, " ");
}

function patternOf(value: string): string {
  const characters = [...unquoted(value).trim()].map((each) =>
    each === " " ? "\\s+" : each.replace(/[$()*+.?[\]^{|}]/, "\\$&"),
  );
  const body = characters.join(`['"\\\\]*`);
  // A number is not found in a date, a decimal or a guard's percentage.
  return /^\d+$/.test(value) ? `(?<!\\d[-.:]|_percent: )${body}(?![-.:]\\d)` : body;
}

/** Replaces each of the values, as a whole word in any case, wherever it stands in one of `texts`. */
export function scrubberOf(values: readonly string[], texts: readonly string[]): Scrubber {
  const all = unquoted(texts.join("\n"));
  const found = values.filter((value) => unquoted(value).trim() !== "" && all.includes(unquoted(value).trim()));
  if (found.length === 0) return (text) => text;
  const longestFirst = found.toSorted((a, b) => b.length - a.length).map(patternOf);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${longestFirst.join("|")})(?![\\p{L}\\p{N}])`, "giu");
  return (text) => text.replace(pattern, "ERASED");
}
