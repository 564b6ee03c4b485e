import { fromCopyText } from "../warehouse/copy-text.ts";
import type { Cell, Field } from "../warehouse/warehouse.ts";

/** Apostrophes before it count too, so that the guard can be taken off again without doubt. */
const startsFormula = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const isNumber = /^-(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
/** As in PostgreSQL's COPY, NULL is an empty cell and '' a quoted one. Some spreadsheets split at ; and tab too. */
const needsQuotes = /^$|[",;\t\r\n\ufeff]|^ | $|^\\\.$/;

const needsGuard = (text: string): boolean => startsFormula.test(text) && !isNumber.test(text);

/** The text that an export's cell stands for. */
export function unguarded(cell: string): string {
  return cell.startsWith("'") && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
}

/** A leading apostrophe makes a spreadsheet take the cell as text. */
function csvCell(cell: Cell, exact: boolean): string {
  if (cell === null) return "";
  const text = !exact && needsGuard(cell) ? `'${cell}` : cell;
  return needsQuotes.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvHeader(fields: readonly Field[], raw: boolean): string {
  return `${fields.map(({ name }) => csvCell(name, raw)).join(",")}\n`;
}

export function csvLines(fields: readonly Field[], rows: readonly (readonly Cell[])[], raw: boolean): string {
  const exact = fields.map(({ numeric }) => raw || numeric);
  return rows.map((row) => `${row.map((cell, at) => csvCell(cell, exact[at] ?? raw)).join(",")}\n`).join("");
}

const [tab, newline, space, quote, apostrophe, comma, backslash, letterN] = [9, 10, 32, 34, 39, 44, 92, 78];
/** What a byte says about its cell. `odd` is anything that only `csvCell` can tell. */
const [ends, quoted, guarded, odd] = [1, 2, 4, 8];

function meanings(...groups: readonly (readonly [latin1: string, meaning: number])[]): Uint8Array {
  const table = new Uint8Array(256);
  for (const [bytes, meaning] of groups) for (const byte of Buffer.from(bytes, "latin1")) table[byte] = meaning;
  return table;
}

/** 0xEF starts a byte order mark and the wide forms of = + - @; 0xC2 and 0xE1 to 0xE3 start Unicode's spaces. */
const anywhere = meanings(["\t\n", ends], ['",;', quoted], ["\\\xef", odd]);
const startingExact = meanings(["\t\n ", odd]);
const startingText = meanings(["=+@", guarded], ["\t\n '-\xc2\xe1\xe2\xe3", odd]);

/**
 * `csvLines` for whole rows in COPY's text format. Most cells are copied byte by byte, which is several times as
 * quick as making a string of each.
 */
export function csvFromCopy(fields: readonly Field[], bytes: Buffer, raw: boolean): Buffer {
  const starts = fields.map(({ numeric }) => (raw || numeric ? startingExact : startingText));
  // At worst an empty cell's one byte becomes three.
  const out = Buffer.allocUnsafe(bytes.length * 3);
  let filled = 0;
  for (let at = 0, column = 0; at < bytes.length; at++) {
    const start = at;
    const outStart = filled;
    let byte = bytes[at] as number;
    let found = (starts[column] as Uint8Array)[byte] as number;
    if (found === guarded) out[filled++] = apostrophe;
    for (let meaning = anywhere[byte] as number; meaning !== ends; meaning = anywhere[byte] as number) {
      found |= meaning;
      out[filled++] = byte;
      byte = bytes[++at] as number;
    }
    if (found >= odd || bytes[at - 1] === space) {
      const isNull = bytes[start] === backslash && bytes[start + 1] === letterN;
      const cell = isNull ? null : (fromCopyText(`${bytes.toString("utf8", start, at)}\n`)[0]?.[0] ?? null);
      filled = outStart + (isNull ? 0 : out.write(csvCell(cell, starts[column] === startingExact), outStart));
    } else if (found & quoted) {
      filled = outStart;
      out[filled++] = quote;
      if (found & guarded) out[filled++] = apostrophe;
      for (let from = start; from < at; from++) {
        if (bytes[from] === quote) out[filled++] = quote;
        out[filled++] = bytes[from] as number;
      }
      out[filled++] = quote;
    }
    out[filled++] = byte === tab ? comma : newline;
    column = byte === tab ? column + 1 : 0;
  }
  return out.subarray(0, filled);
}
