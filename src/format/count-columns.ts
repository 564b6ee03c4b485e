import { type ChangeKind, type Counts, changeKinds } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import type { GridCell, GridColumn } from "./grid.ts";
import { kindMarks, type Style } from "./style.ts";

interface CountColumns {
  readonly columns: readonly GridColumn[];
  cells(counts: Counts): GridCell[];
}

/** Few histories have in-place columns, so that count shows only where there is one. */
export function kindsIn(all: readonly Counts[]): ChangeKind[] {
  return changeKinds.filter((kind) => kind !== "inplace" || all.some(({ inplace }) => inplace > 0));
}

/** The counts of several loads, as columns of a table. */
export function countColumns(all: readonly Counts[], style: Style): CountColumns {
  const kinds = kindsIn(all);
  return {
    columns: kinds.map((kind) => ({ title: kindMarks[kind].word, right: true })),
    cells: (counts) =>
      kinds.map((kind) => ({
        text: formatCount(counts[kind]),
        paint: style[counts[kind] > 0 ? kindMarks[kind].colour : "dim"],
      })),
  };
}
