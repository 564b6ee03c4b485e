import type { Counts } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import { kindsIn } from "./counts.ts";
import type { GridCell, GridColumn } from "./grid.ts";
import { kindMarks, type Style } from "./style.ts";

interface CountColumns {
  readonly columns: readonly GridColumn[];
  cells(counts: Counts): GridCell[];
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
