import { clamp, type Frame, pane, textPane } from "../../src/format/layout.ts";
import { accent, bad, type Line, line, type Size, warning } from "../../src/format/line.ts";
import { problemLines } from "../../src/format/values.ts";
import type { Blocker } from "../../src/history/index.ts";
import { showText } from "../dialogs/reader.tsx";
import { bind, type Command } from "../keys/commands.ts";
import { useList } from "../parts/use-list.ts";
import { useRows } from "../rows/use-rows.ts";
import { useDerived, useShell } from "../shell/hooks.ts";
import type { RowSource } from "../shell/routes.ts";

export interface Findings {
  readonly blockers: readonly Blocker[];
  readonly warnings?: readonly Blocker[];
  readonly notices: readonly string[];
}

export type Suggestion = NonNullable<Blocker["suggestion"]>;

export function suggestionHint({ until, rename }: Suggestion): string {
  return rename ? `rename ${rename.from} to ${rename.to}` : `plan with until ${until}`;
}

type Entry = Omit<Blocker, "code"> & { readonly code: string; readonly mark: Line };

function entriesOf({ blockers, warnings = [], notices }: Findings): Entry[] {
  return [
    ...blockers.map((blocker) => ({ ...blocker, mark: bad("✗ ") })),
    ...warnings.map((problem) => ({ ...problem, mark: warning("! ") })),
    ...notices.map((cause) => ({ code: "notice", cause, fix: "", mark: accent("• ") })),
  ];
}

const textOf = ({ cause, fix }: Entry): string => `${cause} ${fix}`.trim();

function sourceOf({ rows, code }: Entry): RowSource | undefined {
  return rows && { title: "The rows concerned", name: code, fixed: true, open: async () => rows };
}

/** Problems in a list, the selected one whole, and its rows. */
export function useFindings(
  findings: Findings | undefined,
  suggest?: (suggestion: Suggestion) => void,
): { commands: Command[]; draw(frame: Frame, size: Size): Line[] } {
  const shell = useShell();
  const entries = useDerived(() => (findings ? entriesOf(findings) : []), [findings?.blockers]);
  const list = useList(entries);
  const { item } = list;
  const source = useDerived(() => item && sourceOf(item), [item]);
  const rows = useRows(source, true);
  const suggestion = suggest && item?.suggestion;
  const commands = bind("findings", {
    suggestion: suggestion && { run: () => suggest(suggestion), hint: suggestionHint(suggestion) },
    rows: source && (() => shell.layers.open({ screen: "rows", source })),
    read:
      item &&
      (() =>
        showText(shell, {
          title: item.code,
          text: textOf(item),
          lines: (width) => problemLines(item, width, item.mark),
        })),
    copy: item && (() => shell.copy(textOf(item), "the message")),
  });
  return {
    commands: [...commands, ...list.commands],
    draw(frame, { width, height }) {
      const listHeight = clamp(entries.length + 2, 3, Math.floor(height / 3));
      const text = item ? problemLines(item, width - 4, item.mark) : [];
      const textHeight = source ? Math.min(text.length + 2, height - listHeight - 6) : height - listHeight;
      return [
        ...pane({ ...frame, focused: true, position: list.text }, { width, height: listHeight }, (inner) =>
          list.draw(inner, ({ mark, cause }) => line(mark, cause.split("\n")[0])),
        ),
        ...textPane({ title: item?.fix ? "Cause and fix" : "Notice" }, { width, height: textHeight }, () => text),
        ...(source ? rows.draw({ width, height: height - listHeight - textHeight }, false) : []),
      ];
    },
  };
}
