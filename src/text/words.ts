import { Refusal } from "../refusal.ts";

const quotedPart = /'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*"|['"]/g;

/** A command's words, with their quotes still on. */
export function typedWords(line: string): string[] {
  return line.match(/(?:'[^']*'?|"[^"]*"?|[^\s'"]+)+/g) ?? [];
}

/**
 * A command's words. Quotes group as in a shell, and a doubled quote stands for itself, as in SQL.
 * A backslash is an ordinary character, so paths and patterns need no escaping.
 * Double quotes stay where they are those of a table's name: beside a dot, or in the word numbered `nameAt`.
 */
export function splitWords(line: string, nameAt?: number): string[] {
  return typedWords(line).map((typed, index) =>
    typed.replace(quotedPart, (part: string, at: number): string => {
      const quote = part.charAt(0);
      if (part === quote) {
        throw new Refusal({ code: "usage", cause: `A ${quote} is never closed.`, fix: `Add the closing ${quote}.` });
      }
      const isName = quote === '"' && (index === nameAt || typed[at - 1] === "." || typed[at + part.length] === ".");
      return isName ? part : part.slice(1, -1).replaceAll(quote + quote, quote);
    }),
  );
}

/** The reverse of `splitWords`. */
export function joinWords(words: readonly string[]): string {
  return words
    .map((text) => {
      if (/^[^\s'";]+$/.test(text)) return text;
      return text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "''")}'`;
    })
    .join(" ");
}
