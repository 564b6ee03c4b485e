import type { ReactElement } from "react";
import type { Line, Part } from "../../src/format/line.ts";
import { bind, unhinted } from "../keys/commands.ts";
import { useScroll } from "../parts/use-scroll.ts";
import { useCached, useShell } from "../shell/hooks.ts";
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
  const linesFor = useCached(reading.lines, []);
  const copy = (): void => shell.copy(reading.text, "the text");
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
