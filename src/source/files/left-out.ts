import { type Problem, Refusal } from "../../refusal.ts";
import { counted, formatCount } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { BadCell, orFault } from "../cells/bad-cell.ts";
import { rejected } from "../cells/fit.ts";
import type { PlacedFile } from "./file-columns.ts";
import { type OddRow, shortPlace } from "./sift.ts";

const mostListed = 20;
const mostSkipped = 100_000;

const kindNames: Readonly<Record<OddRow["kind"], string>> = {
  ragged: "not fitting the header",
  totals: "being totals",
  units: "being units",
  empty_key: "an empty key",
  shortened_key: "a shortened key",
  local_time: "a local time that is missing or doubled",
};

interface Tally {
  readonly first: OddRow;
  readonly firstPlace: string;
  readonly places: string[];
  count: number;
}

/** What a row that was left out may have held in each of the columns that place it. */
interface Candidates {
  readonly file: number;
  readonly values: readonly (readonly Cell[])[];
}

/** The rows of a load's files that are skipped or in doubt: what to say of them, and the keys to leave alone. */
export class LeftOut {
  private readonly tallies = new Map<OddRow["kind"], Tally>();
  private readonly candidates: Candidates[] = [];

  /** `placing` are the indexes of the key columns, and of the column that dates a replay. */
  constructor(private readonly placing: readonly number[]) {}

  add(file: PlacedFile, index: number, row: OddRow): void {
    const tally = this.tallies.get(row.kind) ?? { first: row, firstPlace: file.place(row.line), places: [], count: 0 };
    this.tallies.set(row.kind, tally);
    if (tally.count++ < mostListed) tally.places.push(shortPlace(file, row.line));
    // These speak of no key. One that was once loaded by mistake is rightly deleted.
    if (row.kind === "totals" || row.kind === "units" || row.kind === "empty_key") return;
    if (this.candidates.length < mostSkipped) {
      this.candidates.push({ file: index, values: this.placing.map((column) => readings(file, column, row)) });
    } else if (row.skipped) {
      const cause = `${file.place(row.line)}: Over ${formatCount(mostSkipped)} rows would be skipped. ${row.cause}`;
      throw new Refusal({ code: "bad_row", cause, fix: "Check the file's header and quoting." });
    }
  }

  notices(): string[] {
    return [...this.tallies.values()]
      .filter(({ first }) => first.skipped)
      .map((tally) => {
        const { count, first } = tally;
        const spared = first.kind === "ragged" || first.kind === "local_time";
        const keys = spared ? " A key that can be read in such a row is left as it is." : "";
        return `Skipped ${counted(count, "row")} for ${kindNames[first.kind]}: ${listed(tally, 0)}.${keys}`;
      });
  }

  blockers(): Problem[] {
    return [...this.tallies.values()]
      .filter(({ first }) => !first.skipped)
      .map((tally) => {
        const others = tally.count > 1 ? ` See also ${listed(tally, 1)}.` : "";
        return {
          code: "doubtful_row",
          cause: `${tally.firstPlace}: ${tally.first.cause}${others}`,
          fix: tally.first.fix,
        };
      });
  }

  /** Every key that those rows may have had, then the row's date (NULL where unknown), then the file's index. */
  async sparedRows(db: Connection, columns: readonly Column[], hasDate: boolean): Promise<Cell[][]> {
    const unfit: Set<Cell>[] = [];
    for (const [at, index] of this.placing.entries()) {
      const values = [...new Set(this.candidates.flatMap((row) => row.values[at] ?? []))].map((value) => ({ value }));
      const found = await rejected(db, columns[index] as Column, values, Number.POSITIVE_INFINITY);
      unfit.push(new Set(found.map(({ value }) => value)));
    }
    return this.candidates.flatMap(({ file, values }) => {
      const fitting = values.map((column, at) => column.filter((value) => !unfit[at]?.has(value)));
      if (hasDate && fitting.at(-1)?.length === 0) fitting[fitting.length - 1] = [null];
      return [...fitting, [String(file)]].reduce<Cell[][]>(
        (rows, column) => rows.flatMap((row) => column.map((value) => [...row, value])),
        [[]],
      );
    });
  }
}

function listed({ places, count }: Tally, from: number): string {
  return (
    places.slice(from).join(", ") + (count > places.length ? ` and ${formatCount(count - places.length)} more` : "")
  );
}

/** A separator too many or too few moves the cells after it, and nothing tells where it is. */
function readings(file: PlacedFile, column: number, { cells, shift }: OddRow): Cell[] {
  const place = file.places[column] ?? -1;
  const moved = place + shift;
  // With several key columns, every step between would multiply out.
  const between =
    file.keyPlaces.length === 1 ? cells.slice(Math.max(0, Math.min(place, moved)), Math.max(place, moved)) : [];
  const found = place <= 0 ? [cells[place]] : [cells[place], cells[moved], ...between.slice(0, 20)];
  const values = found
    .filter((cell) => cell !== undefined)
    .map((cell) => orFault(() => file.readers[column]?.(cell) ?? null));
  return [...new Set(values.filter((value): value is Cell => !(value instanceof BadCell)))];
}
