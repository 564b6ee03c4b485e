import type { Definition, ReadingOptions } from "../../definition/definition.ts";
import { type Refusal, refuseAt } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { requireTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { MAX_NAME_BYTES } from "../../warehouse/catalog/table-name.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { orFault } from "../cells/bad-cell.ts";
import { type CellReader, type CellStyle, cellReader } from "../cells/cells.ts";
import { localTimeCheck } from "../cells/local-times.ts";
import { isUtc } from "../cells/times.ts";
import { textOf, typeOf, widerType } from "../cells/value.ts";
import type { SourceRequest } from "../source.ts";
import { statedTypes } from "../stated-types.ts";
import { columnsIn, unreadColumns } from "../unread-columns.ts";
import type { DataFile } from "./data-file.ts";
import { placeOf } from "./header.ts";
import { keepingAlive } from "./keep-alive.ts";
import { Sieve, type SiftedFile } from "./sift.ts";

interface Named {
  readonly name: string;
}

/** A file, and for each column of the source its place in that file's rows, or -1, and how to read it. */
export interface PlacedFile extends SiftedFile {
  readonly places: readonly number[];
  readonly readers: readonly CellReader[];
  readonly style: CellStyle;
  /** Columns that other files have and this one lacks. */
  readonly missing: readonly string[];
}

/** The columns that the files have between them. An excluded one is there as text, but has no place in any file. */
export async function fileColumns(
  db: Connection,
  opened: readonly DataFile[],
  definition: Definition,
  request: SourceRequest,
): Promise<{ columns: readonly Column[]; files: PlacedFile[] }> {
  const found: Named[] = [];
  const headers = opened.map((file) => file.header.names.map((name) => name && settle(name, found, request)));
  // Where only deletes have their mark, most batches of JSON lack it.
  const typed = Object.keys(definition.csv.types).map((name) => ({ name }));
  if (opened.every(({ sparse }) => sparse))
    for (const { name } of columnsIn(definition.deletedWhen ?? "", typed)) settle(name, found, request);
  const excluded = new Set(namesOf(unreadColumns(found, definition, request)));
  const files = opened.map((file, index) => {
    const names = (headers[index] ?? []).map((name) => (excluded.has(name) ? "" : name));
    checkHeader(file, names);
    const places = found.map(({ name }) => names.indexOf(name));
    const keyPlaces = (request.keyColumns ?? []).map((key) => placeOf(file.header, key));
    const missing = namesOf(found).filter((name) => !excluded.has(name) && !names.includes(name));
    return { ...file, places, keyPlaces, missing };
  });

  // The column that dates a replay is a time unless `types` says otherwise.
  const stated = new Map([
    [request.atColumn && matchColumn(found, request.atColumn)?.name, "timestamptz"],
    ...(await statedTypes(db, { columns: found, label: "the header" }, definition, request)),
  ]);
  const known = found.map(({ name }): Partial<Column> => {
    if (excluded.has(name)) return { type: "text" };
    return request.targetColumns.find((column) => column.name === name) ?? { type: stated.get(name) };
  });
  const own: (string | undefined)[] = [];
  for (const file of known.every(({ type }) => type) ? [] : files) {
    const types = file.types ?? (await keepingAlive(db, typesInCells(file, definition.csv)));
    for (const [index, place] of file.places.entries()) own[index] = widerType(own[index], types[place]);
  }
  // As a time, such a column is read by date_order, and its bad cells are named with their lines.
  for (const name of [request.atColumn, definition.updatedAt, definition.eventTime]) {
    const index = found.indexOf((name && matchColumn(found, name)) as Named);
    if (index >= 0 && (own[index] ?? "text") === "text") own[index] = "timestamptz";
  }
  // A view of NULLs has the catalog describe each type.
  const view = request.scratch.sql("file_columns", "VIEW");
  const nulls = known.map(
    ({ type, collation }, index) =>
      `NULL::${type ?? own[index] ?? "text"}\n${collation ? `COLLATE ${collation}` : ""} AS c${index}`,
  );
  await db.query(`CREATE VIEW ${view} AS SELECT ${nulls.join(", ")}`);
  const columns = (await requireTable(db, view)).columns.map((column, index) => ({ ...column, ...found[index] }));
  const zone = (await db.query("SHOW TimeZone")).rows.join();
  return { columns, files: files.map((file) => withReaders(file, columns, definition.csv, zone)) };
}

/** A sheet's column has the type that its cells share. A total's label or a row of units has no say in it. */
async function typesInCells(file: SiftedFile, options: ReadingOptions): Promise<readonly (string | undefined)[]> {
  if (file.csv) return file.header.names.map(() => "text");
  const types: (string | undefined)[] = [];
  const sieve = new Sieve(file, options, () => {});
  for await (const batch of file.records()) {
    for (const row of sieve.sift(batch).rows) {
      for (const [place, cell] of row.entries())
        types[place] = widerType(types[place], typeOf(cell, options.nullValues));
    }
  }
  return types;
}

function withReaders(
  file: Omit<PlacedFile, "readers" | "style">,
  columns: readonly Column[],
  options: ReadingOptions,
  zone: string,
): PlacedFile {
  const { csv, places, types } = file;
  const style = { ...options, zone, commaSeparated: csv?.separator === ",", likeExport: csv?.likeExport ?? false };
  const readers = columns.map((column, index) =>
    cellReader(column, style, types && (types[places[index] ?? -1] ?? "text")),
  );
  const times = columns.flatMap(({ name, baseType }, index) =>
    baseType === "timestamp with time zone" ? [{ name, place: places[index] ?? -1, read: readers[index] }] : [],
  );
  const check = localTimeCheck(zone);
  const [utc, namesZone] = [isUtc(zone), /[a-z]\/[a-z]/i];
  const oddTime: PlacedFile["oddTime"] = (row) => {
    for (const { name, place, read } of times) {
      const text = textOf(row[place]);
      const time = utc && !namesZone.test(text) ? null : orFault(() => read?.(row[place]));
      const oddity = typeof time === "string" && check(time);
      if (oddity) return `${text.trim()} in column ${name} ${oddity}, where the clocks change then.`;
    }
    return undefined;
  };
  return { ...file, readers, style, oddTime };
}

/** A header's column, spelled as in the target, else as in the first file that has it. */
function settle(header: string, found: Named[], { targetColumns }: SourceRequest): string {
  const name = (matchColumn(targetColumns, header) ?? matchColumn(found, header))?.name ?? header;
  if (!found.some((column) => column.name === name)) found.push({ name });
  return name;
}

function checkHeader({ header, place }: DataFile, names: readonly string[]): void {
  const refuse = (cause: string, fix: string): Refusal =>
    refuseAt(place(header.line), { code: "bad_header", cause, fix });
  for (const [index, name] of names.entries()) {
    const first = names.indexOf(name);
    if (name && first < index) {
      const fix = "Give one of them another header, or put the column in exclude_columns.";
      throw refuse(`Columns ${first + 1} and ${index + 1} would both be ${name}.`, fix);
    }
    if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
      throw refuse(`The header ${name} is over PostgreSQL's ${MAX_NAME_BYTES} bytes.`, "Shorten it under rename.");
    }
  }
}
