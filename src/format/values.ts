/** Values and changes, drawn one way on every screen. */

import { type ChangeKind, changeKinds } from "../history/index.ts";
import { displayCell } from "../text/cell.ts";
import { formatCount } from "../text/count.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { countsText, type ShownCounts } from "./counts.ts";
import { type PathChange, valueChanges } from "./json-paths.ts";
import {
  bold,
  clip,
  countFitting,
  dim,
  factName,
  factNameWidth,
  hanging,
  joined,
  type Line,
  line,
  type Part,
  paragraph,
  toned,
  warning,
  widthOf,
} from "./line.ts";
import { kindMarks } from "./style.ts";
import { styled } from "./styled.ts";
import { formatStyle } from "./theme.ts";

/** No row is this wide, so the rest of a huge value need not be measured. */
const longestInRow = 600;

export function cellLine(cell: Cell | undefined): Line {
  if (cell === undefined) return [];
  if (cell === null) return toned("magenta", "NULL");
  return line(displayCell(cell.length > longestInRow ? `${cell.slice(0, longestInRow)}…` : cell));
}

/** Drops the start that two long values share, so that what differs is what shows. */
function fromDifference(old: string, now: string, room: number): [string, string] {
  const [before, after] = [[...old.slice(0, 100_000)], [...now.slice(0, 100_000)]];
  const shared = before.findIndex((character, index) => character !== after[index]);
  const from = (shared < 0 ? before.length : shared) - Math.floor(room / 3);
  if (from < room / 2) return [old, now];
  return [`…${before.slice(from).join("")}`, `…${after.slice(from).join("")}`];
}

/** `path old → new`. Where room is short both sides give way, so neither is lost. */
export function pathLine({ path, old, new: now }: PathChange, width: number): Line {
  const lead = path !== "" && line(clip(path, Math.floor(width / 2)), " ");
  const room = width - 3 - widthOf(lead);
  let [left = [], right = []] = [old, now].map((cell) => (cell === undefined ? dim("‹any value›") : cellLine(cell)));
  if (old && now && widthOf(left) + widthOf(right) > room) {
    [left = [], right = []] = fromDifference(old, now, room / 2).map(cellLine);
  }
  const after = clip(right, Math.max(Math.ceil(room / 2), room - widthOf(left)));
  return line(lead, dim(clip(left, room - widthOf(after))), warning(" → "), bold(after));
}

/** The change after its name, if one is given; for JSON, the first paths that changed. */
export function changeLine(old: Cell, now: Cell, width: number = Number.POSITIVE_INFINITY, name: string = ""): Line {
  const changes = valueChanges(name, old, now).slice(0, 8);
  return joined(
    changes.map((change) => pathLine(change, width)),
    dim(" · "),
  );
}

/** A value whole, with JSON laid out. */
export function wholeValue(cell: Cell, width: number): Line[] {
  if (cell === null) return [cellLine(cell)];
  const json = indentedJson(cell);
  return paragraph(json ?? (cell.includes("\n") && cell === cell.trim() ? cell : displayCell(cell)), width);
}

/** Indents the text itself, since parsing and printing it would round its numbers. */
function indentedJson(text: string): string | undefined {
  if (text.length < 40 || !/^[[{]/.test(text)) return undefined;
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let depth = 0;
  const newLine = (step: number): string => {
    depth += step;
    return `\n${"  ".repeat(depth)}`;
  };
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token.trim();
  });
}

export function kindLine(kind: ChangeKind, ...parts: readonly Part[]): Line {
  return toned(kindMarks[kind].colour, kindMarks[kind].sign, ...parts);
}

/** Closer together where room is short, and then on a second row. No count is parted from its word. */
export function countsLines(counts: ShownCounts, width: number): Line[] {
  const parts = countsText(counts, formatStyle).split("   ").map(styled);
  const spacious = joined(parts, "   ");
  if (widthOf(spacious) <= width) return [spacious];
  const fitting = Math.max(1, countFitting(parts, "  ", width));
  return [parts.slice(0, fitting), parts.slice(fitting)]
    .filter(({ length }) => length > 0)
    .map((row) => joined(row, "  "));
}

/** The counts as one of a list of facts. */
export function countsFact(counts: ShownCounts, width: number): Line[] {
  return hanging(factName("Changes"), countsLines(counts, width - factNameWidth));
}

/** `+120 ~4,031 -17` */
export function shortCounts(counts: ShownCounts): Line {
  const kinds = changeKinds.filter((kind) => counts[kind] > 0);
  if (kinds.length === 0) return dim("no changes");
  return joined(
    kinds.map((kind) => kindLine(kind, formatCount(counts[kind]))),
    " ",
  );
}

export function totalChanges(counts: ShownCounts): number {
  return changeKinds.reduce((sum, kind) => sum + counts[kind], 0);
}

/** `timestamptz`, `varchar(20)`: as people write a type, where the catalog spells it out. */
export function shortType(type: string): string {
  return type
    .replace(/^(time(?:stamp)?)(.*) with(out)? time zone/, (_, name, size, out) => `${name}${out ? "" : "tz"}${size}`)
    .replace(/^character varying/, "varchar")
    .replace(/^character\(/, "char(");
}
