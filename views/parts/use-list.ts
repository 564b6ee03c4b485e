import { useMemo } from "react";
import { clamp, listRow } from "../../src/format/layout.ts";
import { bold, dim, type Line, line, type Part, type Size } from "../../src/format/line.ts";
import { type Cursor, cursorOver, usePosition } from "./use-cursor.ts";

export interface List<Item> extends Pick<Cursor, "index" | "set" | "commands" | "text"> {
  readonly item: Item | undefined;
  /** Rows that it would take to show everything. */
  readonly height: number;
  draw(size: Size, row: (item: Item, width: number, index: number) => Part, focused?: boolean): Line[];
}

interface ListSettings<Item> {
  /** The cursor goes back to `initial` when this changes. */
  readonly subject?: unknown;
  readonly initial?: number;
  /** A heading is drawn wherever this changes from one item to the next. It must be a stable function. */
  readonly groupOf?: (item: Item) => string | undefined;
}

/** A list held in memory, with a cursor that passes over headings. */
export function useList<Item>(items: readonly Item[], settings: ListSettings<Item> = {}): List<Item> {
  const { subject, initial, groupOf } = settings;
  const position = usePosition(subject, initial);
  const cursor = cursorOver(position, items.length);
  const rows = useMemo(() => {
    const groups = items.map((item) => groupOf?.(item));
    return groups.flatMap((group, index) => (group && group !== groups[index - 1] ? [group, index] : [index]));
  }, [items, groupOf]);
  return {
    ...cursor,
    item: items[cursor.index],
    height: rows.length,
    draw({ width, height }, row, focused = true) {
      const { view } = position;
      const at = rows.indexOf(cursor.index);
      const withHeading = typeof rows[at - 1] === "string" && height > 1 ? at - 1 : at;
      view.height = Math.max(1, height);
      view.top = clamp(clamp(view.top, at - height + 1, withHeading), 0, rows.length - height);
      return rows.slice(view.top, view.top + height).map((entry) => {
        if (typeof entry === "string") return line(" ", bold(dim(entry)));
        const content = line(groupOf && " ", row(items[entry] as Item, width - (groupOf ? 3 : 2), entry));
        return listRow(content, width, entry === cursor.index, focused);
      });
    },
  };
}
