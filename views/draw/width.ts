import { stripVTControlCharacters } from "node:util";
import { textWidth } from "../../src/format/width.ts";

/**
 * The width of a row, colours aside. The build gives this to Ink in place of string-width, which segments every
 * row that is not plain ASCII and so doubles the time of a frame.
 */
export default function rowWidth(row: string): number {
  return textWidth(row.includes("\u001b") ? stripVTControlCharacters(row) : row);
}
