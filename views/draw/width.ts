import { stripVTControlCharacters } from "node:util";
import { textWidth } from "../../src/format/width.ts";

const narrow = /^[ -~\u00c0-\u024f\u2500-\u259f\u2800-\u28ff·›‹•×…✓✗←↑→↓▸▶▲▼◷]*$/;

/** Each character is one cell: Latin letters, lines and blocks, and the screens' own marks. Most rows hold no others. */
export function isNarrow(text: string): boolean {
  return narrow.test(text);
}

/**
 * The width of a row, colours aside. The build gives this to Ink in place of string-width, which segments every
 * row that is not plain ASCII and so doubles the time of a frame.
 */
export default function rowWidth(row: string): number {
  const text = row.includes("\u001b") ? stripVTControlCharacters(row) : row;
  return isNarrow(text) ? text.length : textWidth(text);
}
