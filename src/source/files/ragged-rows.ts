import { counted } from "../../text/count.ts";
import { type FileCell, textOf } from "../cells/value.ts";
import type { Header } from "./header.ts";

export const quotingFix =
  'Put double quotes round a cell that holds a separator, a line break or a quote, and write " as "".';

export interface Misfit {
  readonly cause: string;
  readonly fix: string;
  /** How many places to the right its later cells may have been pushed; to the left if negative. */
  readonly shift: number;
}

export function isBlank(cell: FileCell | undefined): boolean {
  return textOf(cell).trim() === "";
}

/** Tells the rows of one file that do not fit its header. */
export class RowShapes {
  private readonly namedWidth: number;
  private readonly unnamed: readonly number[];
  /** Some row is just as wide as the header, so a separator at the end is not the file's habit. */
  private someAreExact = false;
  private lastMayBeEmpty = false;
  private seen = 0;

  constructor(
    private readonly header: Header,
    private readonly pads: boolean,
  ) {
    this.namedWidth = header.names.findLastIndex(Boolean) + 1;
    this.unnamed = header.names.flatMap((name, index) => (name ? [] : [index]));
  }

  get allTrail(): boolean {
    return !this.someAreExact && this.seen > 1;
  }

  /** Call it with each batch before its rows are judged. */
  survey(rows: readonly FileCell[][]): void {
    const exact = rows.filter((row) => row.length === this.header.names.length);
    this.seen += rows.length;
    this.someAreExact ||= exact.length > 0;
    this.lastMayBeEmpty ||= exact.some((row) => isBlank(row.at(-1)));
  }

  misfit(row: readonly FileCell[]): Misfit | undefined {
    const { cells, names, line } = this.header;
    const shift = row.length - names.length;
    if (row.length < this.namedWidth ? !this.pads : shift > 0 && !this.onlyTrails(row)) {
      const cause = `This row has ${counted(row.length, "cell")}, but the header on line ${line} has ${names.length}.`;
      if (shift < 0) return { cause, shift, fix: "Complete it, or set ragged_rows: pad or ragged_rows: skip." };
      return { cause, shift, fix: `${quotingFix} Or set ragged_rows: skip.` };
    }
    const stray = this.unnamed.find((index) => !isBlank(row[index]));
    if (stray !== undefined) {
      const fix = 'Name it in the file, or under rename ("": its_name); exclude_columns can then leave it out.';
      const cause = `Column ${stray + 1} has a value here, but no name in the header.`;
      return { cause, fix, shift: Math.max(0, stray + 1 - this.namedWidth) };
    }
    if (line && this.namedWidth > 1 && cells.every((cell, index) => textOf(row[index]).trim() === cell)) {
      const fix = "Remove it, give the exports as separate files, or set ragged_rows: skip.";
      return { cause: "This row repeats the header.", fix, shift: 0 };
    }
    return undefined;
  }

  /** Empty cells at the end are harmless, unless a separator inside a cell may have pushed an empty last one there. */
  private onlyTrails(row: readonly FileCell[]): boolean {
    if (!row.slice(this.header.names.length).every(isBlank)) return false;
    if (this.pads || this.allTrail) return true;
    return !this.lastMayBeEmpty && !row.slice(1).some((cell) => /^ \S/.test(textOf(cell)));
  }
}
