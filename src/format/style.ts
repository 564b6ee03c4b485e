import chalk, { Chalk, type ChalkInstance } from "chalk";
import type { ChangeKind } from "../history/index.ts";

export type Style = ChalkInstance;

/** The 16 named colours only, which follow the terminal's theme. */
export function styleFor(colour: boolean): Style {
  return new Chalk({ level: colour ? 1 : 0 });
}

/** A theme's yellow and cyan fade on white, and its blue on black. These, of the 256 colours, read on both. */
const midTones = { yellow: 172, cyan: 30, blue: 32 } as const;

export const hasMidTones = chalk.level >= 2;

/** For text that goes straight to the terminal. */
export function terminalStyle(colour: boolean): Style {
  if (!colour || !hasMidTones) return styleFor(colour);
  const style = new Chalk({ level: 2 });
  for (const [name, code] of Object.entries(midTones))
    Object.defineProperty(style, name, { value: style.ansi256(code) });
  return style;
}

export const plain: Style = styleFor(false);

export function wantsColour(stream: { readonly isTTY?: boolean }): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return stream.isTTY === true && TERM !== "dumb";
}

interface KindMark {
  readonly sign: string;
  readonly word: string;
  readonly colour: "green" | "yellow" | "red" | "cyan";
}

/** The sign carries the meaning where there is no colour. */
export const kindMarks: Readonly<Record<ChangeKind, KindMark>> = {
  inserted: { sign: "+", word: "new", colour: "green" },
  updated: { sign: "~", word: "changed", colour: "yellow" },
  deleted: { sign: "-", word: "deleted", colour: "red" },
  inplace: { sign: "=", word: "in place", colour: "cyan" },
};

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
