import type { SqlToken } from "../text/sql-tokens.ts";
import { literal } from "../warehouse/sql.ts";
import type { Cell } from "../warehouse/warehouse.ts";

/** Plain, E'' and dollar-quoted literals. The text of a B'', X'', N'' or U&'' one is never filled in. */
export function isTextLiteral(token: SqlToken): boolean {
  return token.kind === "dollar_string" || (token.kind === "string" && /^[eE]?'/.test(token.text));
}

/**
 * A text literal with each match of `marker` replaced by the value for its one group. No value can end the literal,
 * and a NULL makes all of it NULL, as in SQL's own concatenation.
 */
export function fillLiteral(token: SqlToken, marker: RegExp, valueFor: (name: string) => Cell): string {
  const escaping = /^[eE]'/.test(token.text);
  const pattern = new RegExp(escaping ? `${marker.source}|\\\\[^]` : marker.source, "g");
  const values: Cell[] = [];
  const filled = (escaping ? token.text : contentOf(token)).replace(pattern, (match: string, name?: string) => {
    if (name === undefined) return match;
    const value = valueFor(name);
    values.push(value);
    return escaping ? escapeValue(value ?? "") : (value ?? "");
  });
  if (values.length === 0) return token.text;
  if (values.includes(null)) return " NULL ";
  // The space keeps an E from joining the word before it.
  return escaping ? filled : ` ${literal(filled)}`;
}

function contentOf({ kind, text }: SqlToken): string {
  if (kind === "string") return text.slice(1, -1).replaceAll("''", "'");
  const tagLength = text.indexOf("$", 1) + 1;
  return text.slice(tagLength, -tagLength);
}

/** A leading digit is escaped too, since it could lengthen an escape such as \1 that stands before it. */
function escapeValue(value: string): string {
  return value.replace(/^[\da-f]|['\\]/gi, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}
