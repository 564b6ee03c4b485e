/**
 * Most rows of a large export need no reading: each cell is in a form that the server takes as it is meant, and
 * nothing about the row is in doubt. One pattern proves that, and such rows go to COPY without being taken apart.
 */
import type { Column } from "../../warehouse/catalog/table.ts";
import { type CellStyle, isText } from "../cells/cells.ts";
import { numberTypes, plainNumber } from "../cells/numbers.ts";
import { holdsTimes, plainTime, timeTypes } from "../cells/times.ts";
import { totalsStart } from "../files/doubts.ts";
import type { PlacedFile } from "../files/file-columns.ts";
import { separatorOf } from "./csv-file.ts";

const [tab, lineFeed, carriageReturn, quote, backslash, letterN] = [9, 10, 13, 34, 92, 78];
/** The letter that follows the backslash, for each byte that COPY needs escaped. */
const escapes = new Uint8Array(256);
for (const [byte, letter] of Object.entries({ "\t": "t", "\n": "n", "\r": "r", "\\": "\\" })) {
  escapes[byte.charCodeAt(0)] = letter.charCodeAt(0);
}
/** Past this a pattern is too large to compile well. */
const mostColumns = 400;

export interface PlainRows {
  /** The source's columns that `copyText` gives, by index. */
  readonly columns: readonly number[];
  /** The length of the plain rows that a text starts with. */
  measure(text: string, mayTrail: boolean): number;
  /** Those rows in COPY's text form. `more` gives further cells for the row on a line, each with its tab. */
  copyText(text: string, line: number, more?: (line: number) => string): Buffer;
}

export function plainRows(file: PlacedFile, columns: readonly Column[]): PlainRows | undefined {
  const { csv, style, places, keyPlaces } = file;
  if (csv?.newline !== "\n" || csv.names.length > mostColumns) return undefined;
  const separator = separatorOf(csv, style);
  const cells = csv.names.map((name, place) => {
    const column = columns[places.indexOf(place)];
    const pattern = column ? cellPattern(column, style, separator) : name ? `(?:${anyCell(separator)}|"")` : "";
    return place === keyPlaces[0] ? String.raw`(?="?[^\s"${separator}])${pattern}` : pattern;
  });
  const notOdd = String.raw`(?![\s"${separator}]*(?:${totalsStart}|${escaped(csv.cells.find(Boolean) ?? "")}\s*["${separator}]))`;
  const rowPattern = (end: string): RegExp => new RegExp(`${notOdd}${cells.join(`[${separator}]`)}${end}\r?\n`, "iy");
  const [exact, trailing] = [rowPattern(""), rowPattern(`[${separator}]?`)];
  const kept = csv.names.map((_, place) => places.includes(place));
  return {
    columns: kept.flatMap((isKept, place) => (isKept ? [places.indexOf(place)] : [])),
    measure(text: string, mayTrail: boolean): number {
      const row = mayTrail ? trailing : exact;
      let length = 0;
      for (row.lastIndex = 0; row.test(text); ) length = row.lastIndex;
      return length;
    },
    copyText: (text, line, more) => toCopyText(Buffer.from(text), separator.charCodeAt(0), kept, line, more),
  };
}

function anyCell(separator: string): string {
  return `(?:[^"${separator}\r\n]*|"(?:[^"]|"")[^"]*(?:""[^"]*)*")`;
}

function cellPattern(column: Column, style: CellStyle, separator: string): string {
  const { baseType } = column;
  const nulls = style.nullValues.filter(Boolean).map((text) => escaped(text.replaceAll('"', '""')));
  const notNull = nulls.length > 0 ? `(?!"?(?:${nulls.join("|")})"?[${separator}\r\n])` : "";
  const emptyIsNull = !isText(column) || (style.quotedEmpty ? style.quotedEmpty === "null" : !style.likeExport);
  const spelled = (form: string): string => `(?:${form}|"${form}"|)`;
  // Neither a guard's apostrophe nor a shortened number.
  const text = String.raw`(?!"?(?:'|\d[.,]?\d*e\+))${anyCell(separator)}`;
  const value = isText(column)
    ? text
    : numberTypes.includes(baseType)
      ? spelled(plainNumber(baseType, style))
      : timeTypes.includes(baseType)
        ? spelled(plainTime(baseType, style))
        : holdsTimes(baseType)
          ? ""
          : String.raw`(?:(?!"?\s)(?![${separator}])${text}(?<!\s"?)|)`;
  return `${notNull}(?:${value}${emptyIsNull ? '|""' : ""})`;
}

function escaped(text: string): string {
  return text.replace(/[^\w\s]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Byte by byte, which is several times faster than making a string of each cell. */
function toCopyText(
  csv: Buffer,
  separator: number,
  kept: readonly boolean[],
  firstLine: number,
  more?: (line: number) => string,
): Buffer {
  // At worst a separator becomes \N and a tab, and each row of two bytes gets two long numbers.
  const copy = Buffer.allocUnsafe(csv.length * (more ? 16 : 3));
  const special = escapes.slice();
  special[separator] = special[quote] = 1;
  let from = 0;
  let to = 0;
  let line = firstLine;
  while (from < csv.length) {
    const rowLine = line++;
    for (let place = 0, byte = separator; byte !== lineFeed; place++) {
      const start = to;
      const quoted = csv[from] === quote;
      if (quoted) from++;
      for (;;) {
        for (byte = csv[from++] as number; special[byte] === 0; byte = csv[from++] as number) copy[to++] = byte;
        if (quoted) {
          if (byte === quote) {
            byte = csv[from++] as number;
            if (byte !== quote) break;
          } else if (byte === lineFeed) line++;
        } else if (byte === separator || byte === lineFeed || byte === carriageReturn) break;
        const letter = escapes[byte] as number;
        if (letter !== 0) copy[to++] = backslash;
        copy[to++] = letter || byte;
      }
      if (byte === carriageReturn) byte = csv[from++] as number;
      if (!kept[place]) {
        to = start;
        continue;
      }
      if (to === start) {
        copy[to++] = backslash;
        copy[to++] = letterN;
      }
      copy[to++] = tab;
    }
    to--;
    if (more) to += copy.write(more(rowLine), to, "latin1");
    copy[to++] = lineFeed;
  }
  return copy.subarray(0, to);
}
