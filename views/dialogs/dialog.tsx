import { useWindowSize } from "ink";
import { type ReactElement, use } from "react";
import { pane } from "../../src/format/layout.ts";
import { type Line, line, type Part, type Size } from "../../src/format/line.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { footerLines } from "../keys/commands.ts";
import type { Input } from "../keys/key-queue.ts";
import { Lines } from "../parts/lines.tsx";
import { LayerContext, useInput } from "../shell/hooks.ts";

interface DialogProps extends Input {
  readonly title: Part;
  /** Of its content, where the terminal has room. */
  readonly width: number;
  close(): void;
  /** Given the most room that there is. */
  draw(room: Size): { readonly lines: readonly Line[]; readonly position?: Part; readonly aside?: Part };
}

/** A box over the screen, as tall as its content. Ctrl-C closes any dialog. */
export function Dialog({ title, width: wanted, close, draw, ...input }: DialogProps): ReactElement | null {
  const { columns, rows } = useWindowSize();
  const { visible } = use(LayerContext);
  function onKey(key: EditorKey): boolean {
    if (input.onKey?.(key)) return true;
    if (key.name === "ctrl+c") close();
    return key.name === "ctrl+c";
  }
  useInput({ ...input, onKey });
  if (!visible) return null;
  // A narrow margin would show only scraps of the screen behind.
  const width = Math.max(8, wanted + 14 > columns ? columns - 2 : wanted + 4);
  const room = { width: width - 4, height: Math.max(1, rows - 7) };
  const { lines, position, aside } = draw(room);
  const content = [
    ...lines.slice(0, room.height),
    [],
    ...footerLines(input.commands, { width: room.width, height: 1 }),
  ];
  const height = Math.min(rows, content.length + 2);
  const box = pane({ title, aside, position, focused: true }, { width, height }, () =>
    content.map((row) => line(" ", row)),
  );
  const at = {
    top: Math.max(0, Math.min(Math.floor(rows / 5), Math.floor((rows - 1 - height) / 2))),
    left: Math.max(0, Math.floor((columns - width) / 2) - 1),
  };
  // A blank cell on each side keeps its edge apart from what lies behind.
  return <Lines lines={box.map((row) => line(" ", row, " "))} width={Math.min(width + 2, columns)} at={at} />;
}
