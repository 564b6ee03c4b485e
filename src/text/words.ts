import { Refusal } from "../refusal.ts";

/**
 * A command's words. Quotes group as in a shell, and a doubled quote stands for itself, as in SQL.
 * A backslash is an ordinary character, so paths and patterns need no escaping.
 */
export function splitWords(line: string): string[] {
  return (line.match(/(?:'[^']*'?|"[^"]*"?|[^\s'"])+/g) ?? []).map((word) =>
    word.replace(/'((?:[^']|'')*)'|"((?:[^"]|"")*)"|['"]/g, (quoted: string, single?: string, double?: string) => {
      if (single !== undefined) return single.replaceAll("''", "'");
      if (double !== undefined) return double.replaceAll('""', '"');
      throw new Refusal({ code: "usage", cause: `A ${quoted} is never closed.`, fix: `Add the closing ${quoted}.` });
    }),
  );
}

/** The reverse of `splitWords`. */
export function joinWords(words: readonly string[]): string {
  return words
    .map((word) => {
      if (/^[^\s'";]+$/.test(word)) return word;
      return word.includes("'") ? `"${word.replaceAll('"', '""')}"` : `'${word}'`;
    })
    .join(" ");
}
