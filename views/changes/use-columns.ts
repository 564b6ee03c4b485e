import { bar } from "../../src/format/bar.ts";
import { beside, clamp, pane } from "../../src/format/layout.ts";
import {
  accent,
  dim,
  joined,
  type Line,
  line,
  type Part,
  padded,
  type Size,
  warning,
  widest,
  widthOf,
} from "../../src/format/line.ts";
import type { ChangeFilter, ChangeSet, ColumnChanges, ValuePair } from "../../src/history/index.ts";
import type { Refusal } from "../../src/refusal.ts";
import { formatCount } from "../../src/text/count.ts";
import type { Command } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { useList } from "../parts/use-list.ts";
import { useLoad } from "../shell/use-load.ts";
import { pairLine } from "./filters.ts";

export type ChangePane = "grid" | "columns" | "pairs";

export interface ColumnPanes {
  /** The changes under the cursor of whichever of the two panes has it. */
  readonly filter?: ChangeFilter;
  readonly commands: Command[];
  readonly waiting: boolean;
  readonly error?: Refusal;
  /** Rows that the two panes would like. */
  readonly height: number;
  draw(size: Size): Line[];
  /** What the panes say, in a line or two, for where they do not fit. */
  digest(width: number): Line[];
}

const pairLimit = 100;
const noPairs: readonly ValuePair[] = [];

function barRow(name: Part, count: number, largest: number, width: number, barWidth: number): Line {
  const countWidth = formatCount(largest).length;
  const label = padded(name, width - barWidth - countWidth - 2);
  return line(label, " ", padded(formatCount(count), countWidth, "right"), " ", accent(bar(count, largest, barWidth)));
}

/** Which columns changed, and for one of them from what to what: where a broken feed shows. */
export function useColumns(
  set: ChangeSet | undefined,
  changed: readonly ColumnChanges[],
  focus: ChangePane,
  { read, generation }: { readonly read: boolean; readonly generation: unknown },
): ColumnPanes {
  const columns = useList(changed, { subject: generation });
  const column = columns.item?.column;
  const loaded = useLoad(
    "Counting old and new values",
    read && set && column !== undefined && ((context) => set.pairs(context, column, pairLimit)),
    [set, column, generation],
    { pinned: true },
  );
  const found = loaded.value ?? noPairs;
  const pairs = useList(found, { subject: column });
  const most = Math.max(1, ...changed.map(({ count }) => count));
  // The pairs are counted over all changes, and the columns over those that are not left out.
  const isLeftOut = (found[0]?.count ?? 0) > (columns.item?.count ?? 0);
  const pair = focus === "pairs" ? pairs.item : undefined;
  return {
    filter: column === undefined ? undefined : { column, path: pair?.path, old: pair?.old, new: pair?.new },
    commands: focus === "pairs" ? pairs.commands : columns.commands,
    waiting: focus === "pairs" && loaded.loading,
    error: loaded.error,
    height: Math.max(changed.length, 5) + 2,
    draw({ width, height }) {
      const nameWidth = clamp(widest(changed.map((one) => one.column)), 8, 30);
      const left = Math.min(Math.floor(width * 0.4), nameWidth + 36);
      const columnRow = ({ column: name, count }: ColumnChanges, room: number): Line =>
        barRow(name, count, most, room, Math.max(4, room - nameWidth - formatCount(most).length - 3));
      const longest = widest(found.map((one) => pairLine(one, undefined, column)));
      const pairRow = (one: ValuePair, room: number): Line => {
        const barWidth = clamp(room - longest - 12, 6, 24);
        const used = Math.min(room, longest + barWidth + 12);
        return barRow(pairLine(one, used - barWidth - 10, column), one.count, found[0]?.count ?? 1, used, barWidth);
      };
      const columnFrame = { title: "Changed columns", focused: focus === "columns" };
      const pairFrame = {
        title: `${column}: old → new`,
        focused: focus === "pairs",
        aside: dim(isLeftOut ? "before leaving out" : "commonest first"),
      };
      return beside(
        pane(
          { ...columnFrame, position: changed.length > height - 2 && columns.text },
          { width: left, height },
          (inner) => columns.draw(inner, columnRow, focus === "columns"),
        ),
        pane({ ...pairFrame, position: focus === "pairs" && pairs.text }, { width: width - left, height }, (inner) => {
          if (loaded.error) return failureLines(loaded.error, inner.width);
          return read ? pairs.draw(inner, pairRow, focus === "pairs") : [dim(" Press c to count them.")];
        }),
      );
    },
    digest(width) {
      const [label, top] = [dim("columns    "), found[0]];
      const bars = changed
        .slice(0, 12)
        .map((one) => line(`${one.column} `, accent(bar(one.count, most, 8)), ` ${formatCount(one.count)}`));
      const withRest = (count: number): Line =>
        line(
          label,
          joined(bars.slice(0, count), "   "),
          count < changed.length && dim(`   +${changed.length - count} more`),
        );
      const fitting = bars.findLastIndex((_, index) => widthOf(withRest(index + 1)) <= width) + 1;

      const repeats = top && top.count > 1;
      const times = repeats && line(warning(` × ${formatCount(top.count)}`), isLeftOut && dim(" before leaving out"));
      const commonest =
        top &&
        line(
          dim(repeats ? "commonest  " : "example    "),
          !top.path?.length && `${column}: `,
          pairLine(top, width - 13 - (top.path?.length ? 0 : widthOf(column)) - widthOf(times), column),
          times,
        );
      return [withRest(Math.max(1, fitting)), commonest ?? []];
    },
  };
}
