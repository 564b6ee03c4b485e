import { basename } from "node:path";
import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { toCopyText } from "../../warehouse/copy-text.ts";
import { anyOf, ident, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { BadCell, wouldCut } from "../cells/bad-cell.ts";
import { isText } from "../cells/cells.ts";
import { isDataError, misfit, stagedType } from "../cells/fit.ts";
import { textOf } from "../cells/value.ts";
import { plainRows } from "../csv/plain-rows.ts";
import type { Source, SourceRequest } from "../source.ts";
import { isFileFault, type Records } from "./data-file.ts";
import { isShortened } from "./doubts.ts";
import type { PlacedFile } from "./file-columns.ts";
import { findFaults } from "./find-faults.ts";
import { LeftOut } from "./left-out.ts";
import { Sieve, shortPlace } from "./sift.ts";

export interface Staging {
  readonly files: readonly PlacedFile[];
  readonly columns: readonly Column[];
  /** The indexes of the key columns. */
  readonly keys: readonly number[];
  /** The index of the column that dates a replay. */
  readonly dating: number | undefined;
  /** The name under which each row gives its file's index. */
  readonly fileColumn: string | undefined;
  /** Of the rows with one key in one snapshot, the one to keep. */
  readonly keep: "first" | "last" | undefined;
}

type Staged = Pick<Source, "relation" | "notices" | "blockers" | "spared">;

/** COPY's text for some of the staging table's columns. */
interface Piece {
  readonly columns: readonly string[];
  readonly bytes: Buffer;
}

const statementBytes = 4_000_000;
const cellName = (index: number): string => `c${index}`;

/** Streams the files into a temporary table, and gives a view of it in the columns' exact types. */
export async function stageFiles(db: Connection, staging: Staging, request: SourceRequest): Promise<Staged> {
  const { files, columns, keys, dating, fileColumn, keep } = staging;
  const table = request.scratch.name("file_rows");
  const view = request.scratch.sql("file_view", "VIEW");
  const staged = columns.map((column, index) => `${cellName(index)} ${stagedType(column)}`);
  const shown = shownAs(staging, [...columns.keys()]);
  await db.script(`CREATE TABLE ${qualified(table)} (${staged.join(", ")}, file integer, line integer);
    CREATE VIEW ${view} AS SELECT ${shown} FROM ${qualified(table)}`);
  if (files.length === 0) return { relation: view, notices: [] };

  const placing = dating === undefined ? keys : [...keys, dating];
  const leftOut = new LeftOut(placing);
  const notices: string[] = [];
  try {
    await db.savepoint(async () => {
      for (const [index, file] of files.entries()) {
        request.progress(`Reading ${basename(file.input.path)}`);
        await copyPieces(db, table, piecesOf(file, index, staging, leftOut, notices));
      }
      const misfits = anyOf(columns.map((column, index) => misfit(column, cellName(index))));
      const { rowCount } = await db.query(`SELECT 1 FROM ${qualified(table)} WHERE ${misfits} LIMIT 1`);
      if (rowCount > 0) throw wouldCut("its type");
    });
  } catch (error) {
    const isFault = error instanceof BadCell || isDataError(error) || isFileFault(error);
    if (!isFault) throw error;
    for (const { input } of files) await input.refuseIfChanged();
    // Only a load that has failed pays for finding out where.
    request.progress("Finding the bad rows and cells");
    const problems = await findFaults(db, files, columns);
    throw problems.length > 0 ? new Refusal(problems) : error;
  }
  for (const { input } of files) await input.refuseIfChanged();

  const identity = placing.map((index) => exact(columns, index)).concat(fileColumn ? ["file"] : []);
  if (keep) notices.push(...(await keepOne(db, qualified(table), identity, keep)));
  const analysed = placing.map(cellName).concat(fileColumn ? ["file"] : []);
  await db.script(`ANALYZE ${qualified(table)} (${analysed.join(", ")})`);
  const spared = await stageSpared(db, staging, leftOut, qualified(table), request);
  return { relation: view, notices: [...notices, ...leftOut.notices()], blockers: leftOut.blockers(), spared };
}

function exact(columns: readonly Column[], index: number): string {
  const { type, collation } = columns[index] as Column;
  return `${cellName(index)}::${type}${collation ? ` COLLATE ${collation}` : ""}`;
}

function shownAs({ columns, fileColumn }: Staging, indexes: readonly number[]): string {
  const shown = indexes.map((index) => `${exact(columns, index)} AS ${ident((columns[index] as Column).name)}`);
  return [...shown, ...(fileColumn ? [`file AS ${ident(fileColumn)}`] : [])].join(", ");
}

/** The server takes one piece while the next is being made. */
async function copyPieces(db: Connection, table: TableName, pieces: AsyncIterable<Piece>): Promise<void> {
  let writing: Promise<void> | undefined;
  try {
    for await (const { columns, bytes } of joined(pieces)) {
      await writing;
      writing = db.copyIn(table, columns, bytes);
      writing.catch(() => {});
    }
  } finally {
    await writing;
  }
}

/** The server waits between two statements, so each should carry plenty. */
async function* joined(pieces: AsyncIterable<Piece>): AsyncGenerator<Piece> {
  let columns: readonly string[] = [];
  let size = 0;
  const parts: Buffer[] = [];
  for await (const piece of pieces) {
    if (size >= statementBytes || (size > 0 && piece.columns.join() !== columns.join())) {
      yield { columns, bytes: Buffer.concat(parts.splice(0)) };
      size = 0;
    }
    columns = piece.columns;
    size += piece.bytes.length;
    parts.push(piece.bytes);
  }
  if (size > 0) yield { columns, bytes: Buffer.concat(parts) };
}

async function* piecesOf(
  file: PlacedFile,
  index: number,
  { columns, fileColumn, keep }: Staging,
  leftOut: LeftOut,
  notices: string[],
): AsyncGenerator<Piece> {
  const sieve = new Sieve(file, file.style, (row) => {
    if (row.kind !== "ragged" || row.skipped) return leftOut.add(file, index, row);
    throw new Refusal({ code: "bad_row", cause: `${file.place(row.line)}: ${row.cause}`, fix: row.fix });
  });
  const placed = fileColumn || keep ? ["file", "line"] : [];
  const plain = plainRows(file, columns);
  const pieces: Piece[] = [];
  const shortcut = (text: string, line: number): number => {
    const length = sieve.started && !sieve.isHolding ? plain?.measure(text, sieve.shapes.allTrail) : 0;
    if (!plain || !length) return 0;
    const more = placed.length > 0 ? (at: number): string => `\t${index}\t${at}` : undefined;
    const bytes = plain.copyText(text.slice(0, length), line, more);
    pieces.push({ columns: [...plain.columns.map(cellName), ...placed], bytes });
    return length;
  };
  const all = [...columns.map((_, at) => cellName(at)), ...placed];
  let shortened: string | undefined;
  for await (const batch of file.records(shortcut)) {
    const records = sieve.sift(batch);
    shortened ??= findShortened(file, columns, records);
    const rows = records.rows.map((cells, at) => {
      const row = file.readers.map((read, column) => read(cells[file.places[column] ?? -1]));
      if (placed.length > 0) row.push(String(index), String(records.lines[at]));
      return row;
    });
    if (rows.length > 0) pieces.push({ columns: all, bytes: Buffer.from(toCopyText(rows)) });
    yield* pieces.splice(0);
  }
  sieve.end();
  if (shortened) notices.push(shortened);
}

/** Outside the key, a shortened number is one wrong value, which the preview shows. */
function findShortened(file: PlacedFile, columns: readonly Column[], { rows, lines }: Records): string | undefined {
  for (const [index, column] of columns.entries()) {
    const place = file.places[index] ?? -1;
    const at =
      isText(column) && !file.keyPlaces.includes(place) ? rows.findIndex((row) => isShortened(row[place])) : -1;
    if (at < 0) continue;
    return `${shortPlace(file, lines[at] ?? 0)}: ${textOf(rows[at]?.[place])} in column ${column.name} is loaded as text, but looks like a long number that a spreadsheet has shortened.`;
  }
  return undefined;
}

async function keepOne(db: Connection, table: string, identity: readonly string[], keep: string): Promise<string[]> {
  const order = keep === "first" ? "file, line" : "file DESC, line DESC";
  const { rowCount } = await db.query(`DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM (SELECT ctid, row_number() OVER (PARTITION BY ${identity.join(", ")} ORDER BY ${order}) AS n FROM ${table}) r
    WHERE n > 1))`);
  return rowCount > 0
    ? [`Dropped ${counted(rowCount, "row")} with a repeated key; the ${keep} row of each is loaded.`]
    : [];
}

async function stageSpared(
  db: Connection,
  staging: Staging,
  leftOut: LeftOut,
  loaded: string,
  { scratch }: SourceRequest,
): Promise<string | undefined> {
  const { columns, keys, dating } = staging;
  const rows = await leftOut.sparedRows(db, columns, dating !== undefined);
  if (rows.length === 0) return undefined;
  const [candidates, spared] = [scratch.name("file_candidates"), scratch.sql("file_spared")];
  const names = [...keys.map(cellName), ...(dating === undefined ? [] : ["dated"]), "file"];
  const datingCell = dating === undefined ? "NULL::integer" : cellName(dating);
  await db.script(`CREATE TABLE ${qualified(candidates)} AS
    SELECT ${keys.map(cellName).join(", ")}, ${datingCell} AS dated, file FROM ${loaded} WITH NO DATA`);
  await db.copyIn(candidates, names, Buffer.from(toCopyText(rows)));
  // A row whose date cannot be read may belong to any snapshot.
  const snapshots =
    dating === undefined
      ? ""
      : `JOIN (SELECT DISTINCT ${datingCell} FROM ${loaded}) s ON dated IS NULL OR dated = ${datingCell}`;
  const shown = shownAs(staging, dating === undefined ? keys : [...keys, dating]);
  await db.script(`CREATE TABLE ${spared} AS
    SELECT ${shown} FROM ${qualified(candidates)} ${snapshots} EXCEPT SELECT ${shown} FROM ${loaded}`);
  return spared;
}
