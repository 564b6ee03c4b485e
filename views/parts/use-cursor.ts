import { useRef } from "react";
import { clamp } from "../../src/format/layout.ts";
import { formatCount } from "../../src/text/count.ts";
import { bind, type Command } from "../keys/commands.ts";
import { useStateOf } from "../shell/hooks.ts";

/** A place in a list whose length may not be known yet. */
export interface Position {
  readonly index: number;
  set(index: number): void;
  /** What was last drawn: a scroll offset has no effect on anything but the next drawing. */
  readonly view: { top: number; height: number };
}

export interface Cursor {
  readonly index: number;
  set(index: number): void;
  readonly commands: Command[];
  /** `3 of 120` */
  readonly text: string;
  /** The indexes to draw in a pane of this height, scrolled no further than it takes to show the cursor. */
  window(height: number): number[];
}

/** It goes back to `initial` when `subject` changes. */
export function usePosition(subject?: unknown, initial: number = 0): Position {
  const [index, set] = useStateOf(subject, initial);
  return { index, set, view: useRef({ top: 0, height: 10 }).current };
}

export function cursorOver({ index: wanted, set, view }: Position, count: number, toLast?: () => unknown): Cursor {
  const index = clamp(wanted, 0, count - 1);
  const to = (next: number): void => set(clamp(next, 0, count - 1));
  const turnPage = (direction: number): void => {
    view.top += direction * view.height;
    to(index + direction * view.height);
  };
  return {
    index,
    set: to,
    text: count > 0 ? `${formatCount(index + 1)} of ${formatCount(count)}` : "",
    commands: bind("move", {
      up: () => to(index - 1),
      down: () => to(index + 1),
      pageUp: () => turnPage(-1),
      pageDown: () => turnPage(1),
      first: () => to(0),
      last: toLast ?? (() => to(count - 1)),
    }),
    window(height) {
      view.height = Math.max(1, height);
      view.top = clamp(clamp(view.top, index - height + 1, index), 0, count - height);
      return Array.from({ length: clamp(count - view.top, 0, height) }, (_, offset) => view.top + offset);
    },
  };
}

/** Tab and Shift-Tab through a screen's panes. */
export function paneCommands<Pane>(panes: readonly Pane[], current: Pane, focus: (pane: Pane) => void): Command[] {
  const step = (by: number) => (): void => focus(panes.at((panes.indexOf(current) + by) % panes.length) ?? current);
  return panes.length > 1 ? bind("move", { nextPane: step(1), previousPane: step(-1) }) : [];
}
