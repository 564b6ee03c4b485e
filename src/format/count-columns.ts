import { type Counts, changeKinds } from "../history/changes/change.ts";
import { formatCount } from "../text/count.ts";
import type { GridCell, GridColumn } from "./grid.ts";
import { kindMarks, type Style } from "./style.ts";

export const countColumns: readonly GridColumn[] = changeKinds.map((kind) => ({
  title: kindMarks[kind].word,
  right: true,
}));

/** A load's counts under `countColumns`. */
export function countCells(counts: Counts, style: Style): GridCell[] {
  return changeKinds.map((kind) => ({
    text: formatCount(counts[kind]),
    paint: style[counts[kind] > 0 ? kindMarks[kind].colour : "dim"],
  }));
}
