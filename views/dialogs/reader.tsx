import { type ReactElement, useRef } from "react";
import type { Line, Part } from "../draw/line.ts";
import { bind, unhinted } from "../keys/commands.ts";
import { useScroll } from "../parts/use-scroll.ts";
import { useShell } from "../shell/hooks.ts";
import type { Shell } from "../shell/shell.ts";
import { Dialog } from "./dialog.tsx";

export interface Reading {
  readonly title: Part;
  lines(width: number): readonly Line[];
  /** What `y` copies. */
  readonly text: string;
  readonly width?: number;
}

function Reader({ reading, done }: { readonly reading: Reading; done(): void }): ReactElement {
  const shell = useShell();
  const scroll = useScroll();
  // A long value is laid out once for each width, not at every key.
  const laidOut = useRef<{ width: number; lines: readonly Line[] }>(undefined);
  function linesFor(width: number): readonly Line[] {
    if (laidOut.current?.width !== width) laidOut.current = { width, lines: reading.lines(width) };
    return laidOut.current.lines;
  }
  function copy(): void {
    shell.copy(reading.text);
    shell.notice.set({ kind: "done", text: "Copied." });
  }
  return (
    <Dialog
      title={reading.title}
      width={reading.width ?? 84}
      close={done}
      commands={[...bind("dialog", { close: done, copy, accept: unhinted(done) }), ...scroll.commands]}
      draw={({ width, height }) => scroll.show(linesFor(width), height)}
    />
  );
}

export async function showText(shell: Shell, reading: Reading): Promise<void> {
  await shell.layers.ask((done) => <Reader reading={reading} done={done} />);
}
