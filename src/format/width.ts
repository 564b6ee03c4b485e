/** Plain text measured in terminal cells. string-width is slow to load, so nothing on an unattended load's path imports this. */
import stringWidth from "string-width";

const segmenter = new Intl.Segmenter();

/** Latin, Greek and Cyrillic letters and yore's own symbols take one cell each, which spares segmenting them. */
const narrow = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u0388-\u0482\u2400-\u2421\u2500-\u259f\u2800-\u28ff›‹•…✓✗←↑→↓▸▶▲▼◷]*$/;

export function isNarrow(text: string): boolean {
  return narrow.test(text);
}

export function textWidth(text: string): number {
  return narrow.test(text) ? text.length : stringWidth(text);
}

/** What a reader sees as single characters. */
export function* graphemes(text: string): Generator<string> {
  if (narrow.test(text)) yield* text;
  else for (const { segment } of segmenter.segment(text)) yield segment;
}

/** The longest start of the text that fits. */
function head(text: string, width: number): string {
  let taken = "";
  let used = 0;
  // Enough for the longest emoji in every cell; the rest of a huge value is never looked at.
  for (const grapheme of graphemes(text.slice(0, (width + 1) * 16))) {
    used += textWidth(grapheme);
    if (used > width) break;
    taken += grapheme;
  }
  return taken;
}

/** At most `width` cells, ending in … where it was cut. */
export function fit(text: string, width: number): string {
  if (width <= 0) return "";
  if (text.length <= width && textWidth(text) <= width) return text;
  return head(text, width) === text ? text : `${head(text, width - 1)}…`;
}

/** Exactly `width` cells. */
export function pad(text: string, width: number, align: "left" | "right" = "left"): string {
  const fitted = fit(text, width);
  const spaces = " ".repeat(Math.max(0, width - textWidth(fitted)));
  return align === "left" ? fitted + spaces : spaces + fitted;
}

/** Lines of at most `width` cells, broken at the text's own line breaks and after a space where there is one. */
export function wrap(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const lines: string[] = [];
    let rest = line;
    do {
      let piece = head(rest, width) || (graphemes(rest.slice(0, 32)).next().value ?? "");
      const space = piece.lastIndexOf(" ");
      if (piece.length < rest.length && space > 0) piece = piece.slice(0, space + 1);
      lines.push(piece);
      rest = rest.slice(piece.length);
    } while (rest !== "");
    return lines;
  });
}
