import { type Colour, tokenColour } from "../format/highlight.ts";
import type { Page } from "../format/output.ts";
import { fit, graphemes, pad, textWidth } from "../format/width.ts";
import { printable } from "../text/cell.ts";
import { sqlTokens } from "../text/sql-tokens.ts";
import type { EditorState } from "./editor-state.ts";

interface ViewOptions extends Page {
  readonly prompt: string;
  /** The most lines to draw. Longer text scrolls with the cursor. */
  readonly height: number;
  /** Paints the cursor in inverse, for a host that hides the terminal's own. */
  readonly drawCursor?: boolean;
}

export interface EditorView {
  readonly lines: readonly string[];
  readonly cursor: { readonly row: number; readonly column: number };
}

interface Span {
  text: string;
  readonly colour?: Colour | "bold" | "inverse";
}

const menuRows = 5;

function colouredSpans(text: string): Span[] {
  const command = /^\s*\\\S*/.exec(text)?.[0];
  if (command !== undefined) return [{ text: command, colour: "cyan" }, { text: text.slice(command.length) }];
  return sqlTokens(text).map((token) => ({ text: token.text, colour: tokenColour(token) }));
}

/** Breaks the text into rows, which leave the last cell free so that the terminal never wraps them itself. */
function layOut(state: EditorState, options: ViewOptions): { rows: Span[][]; cursor: EditorView["cursor"] } {
  const prompt = fit(printable(options.prompt), Math.floor(options.width / 2));
  const indent = textWidth(prompt);
  let row: Span[] = [{ text: prompt, colour: "bold" }];
  const rows = [row];
  let [column, offset] = [indent, 0];
  let cursor: EditorView["cursor"] | undefined;
  function breakRow(margin: string): void {
    row = [{ text: pad(margin, indent, "right"), colour: "dim" }];
    rows.push(row);
    column = indent;
  }
  function put(text: string, colour: Span["colour"]): void {
    const last = row.at(-1);
    if (last && last.colour === colour) last.text += text;
    else row.push({ text, colour });
    column += textWidth(text);
  }
  /** A word moves to the next row whole, unless it is too long for any. */
  function needed(shown: string): number {
    const word = state.text[offset - 1] === " " && /^\S+/.exec(state.text.slice(offset, offset + options.width))?.[0];
    const whole = word ? textWidth(printable(word)) : 0;
    return Math.max(textWidth(shown), indent + whole < options.width ? whole : 0);
  }
  for (const { text, colour } of [...colouredSpans(state.text), { text: "\n" }]) {
    for (const grapheme of text.split(/(\n)/).flatMap((part) => [...graphemes(part)])) {
      const shown = grapheme === "\n" ? "" : grapheme === "\t" ? "  " : printable(grapheme);
      if (column + needed(shown) >= options.width && column > indent) breakRow("");
      offset += grapheme.length;
      const atCursor = cursor === undefined && offset > state.cursor;
      if (atCursor) cursor = { row: rows.length - 1, column };
      if (atCursor && options.drawCursor) put(shown || " ", "inverse");
      else put(shown, colour);
      if (grapheme === "\n" && offset <= state.text.length) breakRow("· ");
    }
  }
  return { rows, cursor: cursor ?? { row: 0, column: indent } };
}

function menuLines({ candidates, selected }: NonNullable<EditorState["menu"]>, { width, style }: Page): string[] {
  const longest = candidates.reduce((most, { text }) => Math.max(most, textWidth(printable(text))), 0);
  const cellWidth = Math.max(3, Math.min(longest + 3, width - 1));
  const perRow = Math.max(1, Math.floor((width - 1) / cellWidth));
  const perPage = perRow * menuRows;
  const first = Math.floor(Math.max(selected, 0) / perPage) * perPage;
  const cells = candidates.slice(first, first + perPage).map(({ text, kind }, at) => {
    const cell = pad(`${first + at === selected ? "▸" : " "}${printable(text)}`, cellWidth - 1);
    return `${first + at === selected ? style.inverse(cell) : kind === "keyword" ? style.blue(cell) : cell} `;
  });
  const lines = Array.from({ length: Math.ceil(cells.length / perRow) }, (_, at) =>
    cells.slice(at * perRow, (at + 1) * perRow).join(""),
  );
  const rest = candidates.length - first - cells.length;
  return rest > 0 ? [...lines, style.dim(fit(` and ${rest} more`, width - 1))] : lines;
}

function searchLine({ query, failed }: NonNullable<EditorState["search"]>, { width, style }: Page): string {
  const line = fit(
    `${failed ? "no match" : "history"}: ${printable(query)}▏  ctrl+r older · enter keep · esc back`,
    width - 1,
  );
  return failed ? style.red(line) : style.dim(line);
}

/** The editor as lines for a terminal: prompt and text, then the search line or the completion menu. */
export function editorView(state: EditorState, options: ViewOptions): EditorView {
  const { style, height } = options;
  const extra = state.search ? [searchLine(state.search, options)] : state.menu ? menuLines(state.menu, options) : [];
  const below = extra.slice(0, Math.max(0, height - 1));
  const { rows, cursor } = layOut(state, options);
  const room = Math.max(1, height - below.length);
  const top = Math.max(0, cursor.row - room + 1);
  const paint = ({ text, colour }: Span): string => {
    // The cursor has to show without colour too, and inverse is not a colour.
    if (colour === "inverse") return `\u001b[7m${text}\u001b[27m`;
    return colour ? style[colour](text) : text;
  };
  const lines = rows.slice(top, top + room).map((spans) => spans.map(paint).join(""));
  return { lines: [...lines, ...below], cursor: { row: cursor.row - top, column: cursor.column } };
}
