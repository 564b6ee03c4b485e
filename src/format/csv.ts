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

const [tab, newline, space, quote, comma, backslash, letterN] = [9, 10, 32, 34, 44, 92, 78];
const [ends, quoted, odd] = [1, 2, 4];

/** What each byte means inside a cell. 0xEF starts a byte order mark. */
const inside = new Uint8Array(256);
inside[tab] = inside[newline] = ends;
inside[comma] = inside[quote] = inside[";".charCodeAt(0)] = quoted;
inside[backslash] = inside[0xef] = odd;

/** Whether a cell that starts with the byte may need a guard or quotes. The last four start Unicode's spaces. */
const suspect = new Uint8Array(256);
for (const byte of [...Buffer.from("\t\n '=+-@"), 0xc2, 0xe1, 0xe2, 0xe3]) suspect[byte] = 1;

/**
 * `csvLines` for whole rows in COPY's text format. Most cells are copied byte by byte, which is several times as
 * quick as making a string of each; any that might need more goes through `csvCell`.
 */
export function csvFromCopy(fields: readonly Field[], bytes: Buffer, raw: boolean): Buffer {
  // At worst an empty cell's one byte becomes three.
  const out = Buffer.allocUnsafe(bytes.length * 3);
  let filled = 0;
  for (let at = 0, column = 0; at < bytes.length; at++) {
    const [start, outStart] = [at, filled];
    let found = 0;
    let byte = bytes[at] as number;
    const first = byte;
    for (let meaning = inside[byte] as number; meaning !== ends; meaning = inside[byte] as number) {
      found |= meaning;
      out[filled++] = byte;
      byte = bytes[++at] as number;
    }
    const exact = raw || fields[column]?.numeric === true;
    if (first === backslash && bytes[start + 1] === letterN) filled = outStart;
    else if (found >= odd || (suspect[first] && !(exact && first > space)) || bytes[at - 1] === space) {
      const text = bytes.toString("utf8", start, at);
      const cell = found >= odd ? (fromCopyText(`${text}\n`)[0]?.[0] ?? null) : text;
      filled = outStart + out.write(csvCell(cell, exact), outStart);
    } else if (found === quoted) {
      filled = outStart;
      out[filled++] = quote;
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
