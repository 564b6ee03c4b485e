/** Takes a person's values out of free text: conditions, notes, file names and commands. */

export type Scrubber = (text: string) => string;

/** What would name the person. */
export interface Telling {
  readonly values: readonly string[];
  /** Parts of those, such as a surname. */
  readonly words: readonly string[];
}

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

/** The values that may stand in one of the texts. */
export function occurring(values: readonly string[], texts: readonly string[]): string[] {
  const all = unquoted(texts.join("\n"));
  return values.filter((value) => unquoted(value).trim() !== "" && all.includes(unquoted(value).trim()));
}

function replacing(values: readonly string[], texts: readonly string[]): Scrubber {
  const found = occurring(values, texts);
  if (found.length === 0) return (text) => text;
  const longestFirst = found.toSorted((a, b) => b.length - a.length).map(patternOf);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${longestFirst.join("|")})(?![\\p{L}\\p{N}])`, "giu");
  return (text) => text.replace(pattern, "ERASED");
}

/**
 * Replaces what tells, in any case and not inside a longer word, wherever it stands in one of `texts`. Outside prose, a
 * word counts only between SQL's quotes: elsewhere it would be a keyword or a column's name.
 */
export function scrubberOf({ values, words }: Telling, texts: readonly string[], isProse: boolean = false): Scrubber {
  if (isProse) return replacing([...values, ...words], texts);
  const [whole, part] = [replacing(values, texts), replacing(words, texts)];
  return (text) => whole(text).replace(/'[^']*'/g, part);
}

/** The words of some values that could name someone. */
export function wordsOf(values: readonly string[]): string[] {
  const words = values.flatMap((value) => value.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? []);
  return [...new Set(words)].filter((word) => !/^(\d{4}|true|false|null)$/.test(word));
}
