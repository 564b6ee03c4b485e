import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell } from "../../warehouse/warehouse.ts";
import { type CsvFile, readRecords } from "./csv-file.ts";
import { type NumberStyle, numberReader, numberTypes } from "./numbers.ts";
import { checkNestedDates, type TimeStyle, timeReader, timeTypes } from "./times.ts";

/** A file, and for each column of the source its place in that file's rows, or -1. */
export interface PlacedFile extends CsvFile {
  readonly places: readonly number[];
}

export type ColumnReader = (cells: readonly string[]) => Cell;

/** Rows with one cell for each column of the source, in a form that the server cannot misread. */
export interface Batch {
  readonly rows: Cell[][];
  readonly lines: readonly number[];
}

/** Throws the first `BadCell`, without saying where it is. */
export async function* readCells(file: PlacedFile, columns: readonly Column[], utc: boolean): AsyncGenerator<Batch> {
  const readers = columnReaders(file, columns, utc);
  for await (const { rows, lines } of readRecords(file)) {
    yield { rows: rows.map((cells) => readers.map((read) => read(cells))), lines };
  }
}

/** For each column, what takes its value from a row as written. */
export function columnReaders(file: PlacedFile, columns: readonly Column[], utc: boolean): ColumnReader[] {
  const { decimal, dateOrder } = file.options;
  const style = { decimal, dateOrder, utc, commaSeparated: file.header.separator === "," };
  return columns.map((column, index): ColumnReader => {
    const [place = -1, read] = [file.places[index], cellReader(column, style)];
    return (cells) => {
      const text = place < 0 ? "" : cells[place];
      return text ? read(text) : null;
    };
  });
}

/** Text and enum labels are taken exactly. Outer spaces mean nothing in any other type. */
function cellReader(column: Column, style: NumberStyle & TimeStyle): (text: string) => Cell {
  if (column.category === "S" || column.category === "E") return (text) => text;
  const read = valueReader(column, style);
  return (text) => {
    const trimmed = text.trim();
    return trimmed ? read(trimmed) : null;
  };
}

function valueReader({ baseType }: Column, style: NumberStyle & TimeStyle): (text: string) => string {
  if (numberTypes.includes(baseType)) return numberReader(baseType, style);
  if (timeTypes.includes(baseType)) return timeReader(baseType, style);
  return /^(date|timestamp.*)\[\]$|^(date|ts|tstz)(multi)?range/.test(baseType) ? checkNestedDates : (text) => text;
}
