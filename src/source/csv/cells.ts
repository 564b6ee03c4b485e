import { Refusal } from "../../refusal.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell } from "../../warehouse/warehouse.ts";
import { type CsvFile, readRecords } from "./csv-file.ts";
import { refuseAt } from "./file-text.ts";
import { type NumberStyle, numberReader, numberTypes } from "./numbers.ts";
import { checkNestedDates, type TimeStyle, timeReader, timeTypes } from "./times.ts";

/** A file, and for each column of the source its place in that file's rows, or -1. */
export interface PlacedFile extends CsvFile {
  readonly places: readonly number[];
}

/** Rows with one cell for each column of the source, in a form that the server cannot misread. */
export interface Batch {
  readonly rows: Cell[][];
  readonly lines: readonly number[];
  /** Refuses with a cell's file, line, column and value. */
  refuse(row: number, column: number, fault: Refusal): Refusal;
}

export async function* readCells(file: PlacedFile, columns: readonly Column[], utc: boolean): AsyncGenerator<Batch> {
  const { decimal, dateOrder } = file.options;
  const style = { decimal, dateOrder, utc, commaSeparated: file.header.separator === "," };
  const readers = columns.map((column, index) => ({
    read: cellReader(column, style),
    place: file.places[index] ?? -1,
  }));
  for await (const { rows, lines } of readRecords(file)) {
    const refuse = (row: number, column: number, fault: Refusal): Refusal => {
      const text = rows[row]?.[file.places[column] ?? -1] ?? "";
      const value = text ? JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text) : "The empty cell";
      const { code = "bad_cell", cause = "", fix = "" } = fault.problems[0] ?? {};
      const sentence = `${value} in column ${columns[column]?.name} ${cause}.`;
      return refuseAt(`${file.path}:${lines[row]}`, { code, cause: sentence, fix });
    };
    const read = rows.map((cells, row) =>
      readers.map(({ read, place }, column) => {
        try {
          const text = place < 0 ? "" : cells[place];
          return text ? read(text) : null;
        } catch (error) {
          throw error instanceof Refusal ? refuse(row, column, error) : error;
        }
      }),
    );
    yield { rows: read, lines, refuse };
  }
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
