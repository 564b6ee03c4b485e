import { clamp, type Frame, pane, textPane } from "../../src/format/layout.ts";
import { type Line, line, type Size } from "../../src/format/line.ts";
import { showText } from "../dialogs/reader.tsx";
import { problemLines, type Remark } from "../draw/problems.ts";
import { bind, type Command } from "../keys/commands.ts";
import { useList } from "../parts/use-list.ts";
import { useRows } from "../rows/use-rows.ts";
import { useDerived, useShell } from "../shell/hooks.ts";
import type { RowSource } from "../shell/routes.ts";

const textOf = ({ cause, fix }: Remark): string => `${cause} ${fix}`.trim();

function sourceOf({ rows, code }: Remark): RowSource | undefined {
  return rows && { title: "The rows concerned", name: code ?? "rows", fixed: true, open: async () => rows };
}

/** Problems in a list, the selected one whole, and its rows. */
export function useFindings(entries: readonly Remark[]): {
  item?: Remark;
  commands: Command[];
  draw(frame: Frame, size: Size): Line[];
} {
  const shell = useShell();
  const list = useList(entries);
  const { item } = list;
  const source = useDerived(() => item && sourceOf(item), [item]);
  const rows = useRows(source, true);
  const commands = bind("findings", {
    rows: source && (() => shell.layers.open({ screen: "rows", source })),
    read:
      item &&
      (() =>
        showText(shell, {
          title: item.code ?? "Notice",
          text: textOf(item),
          lines: (width) => problemLines(item, width),
        })),
    copy: item && (() => shell.copy(textOf(item), "the message")),
  });
  return {
    item,
    commands: [...commands, ...list.commands],
    draw(frame, { width, height }) {
      // One alone needs no list to pick it from.
      const listHeight = entries.length > 1 ? clamp(entries.length + 2, 3, Math.floor(height / 3)) : 0;
      const text = item ? problemLines(item, width - 4) : [];
      const textHeight = source ? Math.min(text.length + 2, height - listHeight - 6) : height - listHeight;
      return [
        ...pane({ ...frame, focused: true, position: list.text }, { width, height: listHeight }, (inner) =>
          list.draw(inner, (one) => line(" ", problemLines(one, Number.POSITIVE_INFINITY)[0])),
        ),
        ...textPane(
          listHeight > 0 ? { title: item?.fix ? "Cause and fix" : "Notice" } : frame,
          { width, height: textHeight },
          () => text,
        ),
        ...(source ? rows.draw({ width, height: height - listHeight - textHeight }, false) : []),
      ];
    },
  };
}
