/** Rows in COPY's text format. */
import type { Cell } from "./warehouse.ts";

const COPY_SPECIAL = /[\\\t\n\r]/;
const COPY_ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

export function toCopyText(rows: readonly Cell[][]): string {
  return rows.map((row) => `${row.map(copyText).join("\t")}\n`).join("");
}

/** Reads what the server writes, which has only these escapes. */
export function fromCopyText(text: string): Cell[][] {
  const plain = (_: string, letter: string): string => "\b\f\n\r\t\v"["bfnrtv".indexOf(letter)] ?? letter;
  const lines = text.split("\n").slice(0, -1);
  return lines.map((line) => line.split("\t").map((cell) => (cell === "\\N" ? null : cell.replace(/\\(.)/g, plain))));
}

function copyText(cell: Cell): string {
  if (cell === null) return "\\N";
  // Few cells need escapes, and looking first halves the time.
  return COPY_SPECIAL.test(cell)
    ? Array.from(cell, (character) => COPY_ESCAPES[character] ?? character).join("")
    : cell;
}
