import type { ReadingOptions } from "../../definition/definition.ts";
import { unguarded } from "../../format/csv.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell } from "../../warehouse/warehouse.ts";
import { BadCell } from "./bad-cell.ts";
import { exactNumberReader, numberReader, numberTypes } from "./numbers.ts";
import { checkNestedTimes, holdsTimes, timeReader, timeTypes } from "./times.ts";
import { emptyText, type FileCell, isNumber, toArray, toJson, type Value } from "./value.ts";

/** What a file's cells are read by. */
export interface CellStyle extends ReadingOptions {
  readonly commaSeparated: boolean;
  /** The file is written as yore writes CSV, so that its `""` and its apostrophes may mean what they mean there. */
  readonly likeExport: boolean;
  /** The zone of times that name none. */
  readonly zone: string;
}

export type CellReader = (cell: FileCell | undefined) => Cell;

export function isText({ category }: Column): boolean {
  return category === "S" || category === "E";
}

/**
 * Puts a cell in a form that the server cannot misread, or throws `BadCell`. `ownType` is what the file says of the
 * whole column, where it tells text from JSON.
 */
export function cellReader(column: Column, style: CellStyle, ownType: string | undefined): CellReader {
  const written = isText(column) ? textReader(style) : trimmedReader(column, style, ownType);
  const typed = valueReader(column, style, written, ownType);
  return (cell) => (!cell ? null : typeof cell === "string" ? written(cell) : typed(cell));
}

/** Text and enum labels are taken exactly. */
function textReader({ nullValues, formulaGuard, likeExport }: CellStyle): (text: string) => Cell {
  const mayBeGuarded = formulaGuard ? formulaGuard === "strip" : likeExport;
  return (text) => {
    if (nullValues.includes(text)) return null;
    if (!mayBeGuarded || text[0] !== "'" || unguarded(text) === text) return text;
    if (formulaGuard) return unguarded(text);
    const fix = "Set formula_guard: strip if yore wrote this file without --raw, else formula_guard: keep.";
    throw new BadCell("starts with the ' that an export adds for spreadsheets", fix, "ambiguous_text");
  };
}

/** Outer spaces mean nothing in any other type. */
function trimmedReader(column: Column, style: CellStyle, ownType: string | undefined): (text: string) => Cell {
  const read = formReader(column, style);
  const quotes = isJson(column) && ownType !== undefined;
  const strips = style.formulaGuard === "strip";
  return (text) => {
    const trimmed = (strips ? unguarded(text) : text).trim();
    if (style.nullValues.includes(trimmed)) return null;
    // Many exports put a document into a string. Beside real documents, a string is only a string.
    if (quotes && !(ownType === "text" && /^[{[]/.test(trimmed))) return JSON.stringify(text);
    return trimmed ? read(trimmed) : null;
  };
}

function formReader({ baseType }: Column, style: CellStyle): (text: string) => string {
  const read = numberTypes.includes(baseType)
    ? numberReader(baseType, style)
    : timeTypes.includes(baseType)
      ? timeReader(baseType, style)
      : holdsTimes(baseType)
        ? checkNestedTimes
        : (text: string) => text;
  // No value of these types starts with an apostrophe, so there it can only be a guard.
  return style.likeExport && baseType !== "tsvector" && baseType !== "tsquery" ? (text) => read(unguarded(text)) : read;
}

function valueReader(
  column: Column,
  style: CellStyle,
  written: (text: string) => Cell,
  ownType: string | undefined,
): (value: Value) => Cell {
  const exactNumber = numberTypes.includes(column.baseType) && exactNumberReader(column);
  return (value) => {
    const { type, text, more } = value;
    if (value === emptyText) return isJson(column) && ownType ? '""' : readEmpty(column, style);
    if (style.nullValues.includes(text)) return null;
    if (type === "error") {
      const fix = `Mend the cell${text.startsWith("#") ? `, or read it as NULL with null_values: ["${text}"]` : ""}.`;
      throw new BadCell(more.fault ?? "is a spreadsheet's error, not a value", fix);
    }
    if (isJson(column)) return toJson(value);
    if (exactNumber && isNumber(value)) return exactNumber(value);
    return written(more.items && column.category === "A" ? toArray(more.items) : text);
  };
}

function readEmpty(column: Column, { nullValues, quotedEmpty, likeExport }: CellStyle): Cell {
  if (!isText(column) || nullValues.includes("")) return null;
  if (quotedEmpty || !likeExport) return "";
  const fix = "Set quoted_empty: text if yore or PostgreSQL wrote this file, else quoted_empty: null.";
  throw new BadCell('is written as "", which may be empty text or NULL', fix, "ambiguous_text");
}

function isJson({ baseType }: Column): boolean {
  return baseType === "json" || baseType === "jsonb";
}
