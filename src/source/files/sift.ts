import { basename } from "node:path";
import type { ReadingOptions } from "../../definition/definition.ts";
import type { Doubt } from "../../definition/options.ts";
import { type FileCell, textOf } from "../cells/value.ts";
import type { DataFile, Records } from "./data-file.ts";
import { doubtAdvice, isShortened, looksLikeTotals, looksLikeUnits } from "./doubts.ts";
import { isBlank, type Misfit, RowShapes } from "./ragged-rows.ts";

/** A row that is not loaded. */
export interface OddRow extends Misfit {
  readonly kind: Doubt | "ragged";
  /** The definition says to skip it. Otherwise it stops the load. */
  readonly skipped: boolean;
  readonly cells: readonly FileCell[];
  readonly line: number;
}

export interface SiftedFile extends DataFile {
  readonly keyPlaces: readonly number[];
  /** What is wrong with one of a row's local times, if anything. */
  readonly oddTime?: (row: readonly FileCell[]) => string | undefined;
}

/** Sorts the rows of one file, in order, into data and odd rows. Empty rows are neither. */
export class Sieve {
  readonly shapes: RowShapes;
  /** The first row has been judged. */
  started = false;
  /** A row that is a total if no other follows. */
  private held: Records | undefined;

  constructor(
    private readonly file: SiftedFile,
    private readonly options: ReadingOptions,
    private readonly onOdd: (row: OddRow) => void,
  ) {
    this.shapes = new RowShapes(file.header, options.raggedRows === "pad");
  }

  get isHolding(): boolean {
    return this.held !== undefined;
  }

  sift(records: Records): Records {
    const filled = records.rows.map((row) => !row.every(isBlank));
    const rows = records.rows.filter((_, at) => filled[at]);
    const lines = records.lines.filter((_, at) => filled[at]);
    this.shapes.survey(rows);
    const kept: Records = { rows: [], lines: [] };
    for (const [at, cells] of rows.entries()) {
      const line = lines[at] ?? 0;
      if (this.held) {
        kept.rows.push(...this.held.rows);
        kept.lines.push(...this.held.lines);
        this.held = undefined;
      }
      if (this.isOdd(cells, line, this.started ? undefined : rows.slice(1, 20))) continue;
      kept.rows.push(cells);
      kept.lines.push(line);
    }
    return kept;
  }

  /** Call it after the last batch. */
  end(): void {
    const [cells, line] = [this.held?.rows[0], this.held?.lines[0]];
    if (cells && line) this.doubt("totals", "The last row looks like a total.", cells, line);
  }

  private isOdd(cells: FileCell[], line: number, belowFirst: FileCell[][] | undefined): boolean {
    const { keyPlaces, header, oddTime } = this.file;
    const { raggedRows, doubtfulRows, nullValues } = this.options;
    this.started = true;
    const misfit = this.shapes.misfit(cells);
    if (misfit) {
      this.onOdd({ ...misfit, kind: "ragged", skipped: raggedRows === "skip", cells, line });
      return true;
    }
    // Only what people lay out by hand has such rows.
    const isSheet = header.line > 0;
    if (isSheet && belowFirst && looksLikeUnits(cells, belowFirst) && doubtfulRows.units !== "load") {
      return this.doubt("units", "This row looks like the columns' units.", cells, line);
    }
    const totals = isSheet && doubtfulRows.totals !== "load" && looksLikeTotals(cells, keyPlaces);
    if (totals === "surely") return this.doubt("totals", "This row looks like a total.", cells, line);
    if (totals) {
      this.held = { rows: [cells], lines: [line] };
      return true;
    }
    const isEmpty = (place: number): boolean => isBlank(cells[place]) || nullValues.includes(textOf(cells[place]));
    if (keyPlaces.length > 0 && keyPlaces.every(isEmpty)) {
      const names = keyPlaces.map((place) => header.names[place]).join(", ");
      if (this.doubt("empty_key", `This row's key (${names}) is empty.`, cells, line)) return true;
    }
    const shortened = keyPlaces.find((place) => isShortened(cells[place]));
    if (shortened !== undefined) {
      const cause = `The key ${textOf(cells[shortened])} looks like a long number that a spreadsheet has shortened.`;
      if (this.doubt("shortened_key", cause, cells, line)) return true;
    }
    const time = oddTime?.(cells);
    return time !== undefined && this.doubt("local_time", time, cells, line);
  }

  /** False where the definition says to load such rows. */
  private doubt(kind: Doubt, cause: string, cells: readonly FileCell[], line: number): boolean {
    const action = this.options.doubtfulRows[kind];
    if (action === "load") return false;
    this.onOdd({ kind, cause, fix: doubtAdvice[kind], shift: 0, skipped: action === "skip", cells, line });
    return true;
  }
}

/** A place without its folder, for notices. */
export function shortPlace(file: DataFile, line: number): string {
  return basename(file.input.path) + file.place(line).slice(file.input.path.length);
}
