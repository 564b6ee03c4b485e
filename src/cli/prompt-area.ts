import { stripVTControlCharacters } from "node:util";
import { textWidth } from "../format/width.ts";
import type { EditorView } from "../repl/editor-view.ts";

/** The lines at the bottom of the terminal that are drawn again on each key. What is above them scrolls as usual. */
export class PromptArea {
  private drawn: EditorView | undefined;

  constructor(private readonly screen: NodeJS.WriteStream) {}

  draw(view: EditorView): void {
    const { lines, cursor } = view;
    const back = move(lines.length - 1 - cursor.row, "A");
    this.screen.write(`${this.erase()}${lines.join("\n")}${back}\r${move(cursor.column, "C")}`);
    this.drawn = view;
  }

  /** Draws the lines for good, and goes on below them. */
  leave(lines: readonly string[]): void {
    this.screen.write(`${this.erase()}${lines.join("\n")}\n`);
    this.drawn = undefined;
  }

  clearScreen(): void {
    this.screen.write("\u001b[H\u001b[2J");
    this.drawn = undefined;
  }

  /** A terminal that has been made narrower has wrapped the lines that were drawn. */
  private erase(): string {
    if (!this.drawn) return "";
    const { lines, cursor } = this.drawn;
    const columns = this.screen.columns || 80;
    const heightOf = (line: string): number => Math.ceil(textWidth(stripVTControlCharacters(line)) / columns) || 1;
    const above = lines.slice(0, cursor.row).reduce((sum, line) => sum + heightOf(line), 0);
    // Erasing down starts one cell in: from the top corner, tmux would copy the screen to the scrollback.
    return `${move(above + Math.floor(cursor.column / columns), "A")}\r\u001b[K\u001b[C\u001b[J\r`;
  }
}

function move(cells: number, direction: "A" | "C"): string {
  return cells > 0 ? `\u001b[${cells}${direction}` : "";
}
