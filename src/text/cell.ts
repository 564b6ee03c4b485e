import type { Cell } from "../warehouse/warehouse.ts";

/** Controls, and characters that are invisible, pass for a space, or turn the writing direction. */
const hidden = /[\p{Cc}\u00a0\u00ad\u061c\u200b\u200e\u200f\u2028-\u202f\u2060-\u2069\ufeff]/gu;

function symbolFor(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(0x2400 + code);
  if (code === 0x7f) return "␡";
  if (code === 0xa0) return "⍽";
  return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** One line that is safe to send to a terminal. */
export function printable(text: string): string {
  // Looking first is quicker, and most text has none.
  return text.search(hidden) < 0 ? text : text.replace(hidden, symbolFor);
}

/** Like `printable`, but line breaks stay and tabs become spaces: for messages, SQL and YAML. */
export function printableLines(text: string): string {
  return text.replaceAll("\t", "    ").split(/\r?\n/).map(printable).join("\n");
}

/** Text is quoted where it would otherwise be taken for NULL, for nothing or for quoted text, or hide outer spaces. */
export function displayCell(cell: Cell): string {
  if (cell === null) return "NULL";
  const text = printable(cell);
  return /^$|^NULL$|^\s|\s$|^'.*'$/.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

/** `region = EU, id = 42` */
export function displayKey(columns: readonly string[], key: readonly Cell[]): string {
  return columns.map((column, index) => `${printable(column)} = ${displayCell(key[index] ?? null)}`).join(", ");
}
