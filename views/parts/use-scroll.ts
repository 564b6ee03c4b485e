import { useRef } from "react";
import { clamp } from "../../src/format/layout.ts";
import type { Line } from "../../src/format/line.ts";
import { bind, type Command } from "../keys/commands.ts";
import { useStateOf } from "../shell/hooks.ts";

export interface Scroll {
  readonly commands: Command[];
  /** The rows that show, and where they lie if they are not all. */
  show(lines: readonly Line[], height: number): { readonly lines: Line[]; readonly position?: string };
}

/** Text that is read rather than chosen from. */
export function useScroll(subject?: unknown): Scroll {
  const [wanted, setTop] = useStateOf(subject, 0);
  const drawn = useRef({ last: 0, height: 1 }).current;
  const by = (rows: number): void => setTop(clamp(Math.min(wanted, drawn.last) + rows, 0, drawn.last));
  return {
    commands: bind("move", {
      up: () => by(-1),
      down: () => by(1),
      pageUp: () => by(-drawn.height),
      pageDown: () => by(drawn.height),
      first: () => setTop(0),
      last: () => setTop(drawn.last),
    }),
    show(lines, height) {
      Object.assign(drawn, { height, last: Math.max(0, lines.length - height) });
      const top = Math.min(wanted, drawn.last);
      const position = drawn.last > 0 ? `↑↓ ${top + 1}-${top + height} of ${lines.length}` : undefined;
      return { lines: lines.slice(top, top + height), position };
    },
  };
}
