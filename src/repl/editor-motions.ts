import { graphemes } from "../format/width.ts";
import type { TextBuffer } from "./editor-state.ts";

/** Where a key takes the cursor. */
export type Motion = (buffer: TextBuffer) => number;

/** More code units than any one character has. */
const reach = 64;

export const left: Motion = ({ text, cursor }) =>
  cursor - ([...graphemes(text.slice(Math.max(0, cursor - reach), cursor))].at(-1)?.length ?? 0);

export const right: Motion = ({ text, cursor }) =>
  cursor + (graphemes(text.slice(cursor, cursor + reach)).next().value?.length ?? 0);

export const lineStart: Motion = ({ text, cursor }) => text.slice(0, cursor).lastIndexOf("\n") + 1;

export const lineEnd: Motion = ({ text, cursor }) => `${text}\n`.indexOf("\n", cursor);

function startOfLast(pattern: RegExp): Motion {
  return ({ text, cursor }) => [...text.slice(0, cursor).matchAll(pattern)].at(-1)?.index ?? 0;
}

export const wordLeft: Motion = startOfLast(/[\p{L}\p{N}\p{M}]+/gu);

export const spaceLeft: Motion = startOfLast(/\S+/g);

export const wordRight: Motion = ({ text, cursor }) =>
  cursor + (/^[^\p{L}\p{N}]*[\p{L}\p{N}\p{M}]*/u.exec(text.slice(cursor))?.[0].length ?? 0);

/** The same column in the line above or below, if there is such a line. */
export function nextLine(buffer: TextBuffer, step: -1 | 1): number | undefined {
  const { text } = buffer;
  const inside = step < 0 ? lineStart(buffer) - 1 : lineEnd(buffer) + 1;
  if (inside < 0 || inside > text.length) return undefined;
  const column = [...graphemes(text.slice(lineStart(buffer), buffer.cursor))].length;
  const start = lineStart({ text, cursor: inside });
  const line = text.slice(start, lineEnd({ text, cursor: inside }));
  return start + [...graphemes(line)].slice(0, column).join("").length;
}
