/** What an xterm shows, as a picture. */
import type { IBufferCell, Terminal } from "@xterm/headless";

const palette = {
  background: "#16181d",
  foreground: "#d7dae0",
  named: ["#16181d", "#f07178", "#7ccf85", "#e5c07b", "#61afef", "#c792ea", "#56c8d8", "#d7dae0"],
};

const [cellWidth, cellHeight, margin] = [8.4, 18, 14];

function colour(index: number) {
  if (index < 16) return palette.named[index % 8] as string;
  const levels = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6);
  return `rgb(${levels.map((level) => (level === 0 ? 0 : 55 + 40 * level))})`;
}

function lookOf(cell: IBufferCell) {
  const front = cell.isFgDefault() ? palette.foreground : colour(cell.getFgColor());
  const back = cell.isBgDefault() ? undefined : colour(cell.getBgColor());
  const [ink, paper] = cell.isInverse() ? [back ?? palette.background, front] : [front, back];
  const decoration = cell.isStrikethrough() ? "line-through" : cell.isUnderline() ? "underline" : "";
  const tint = `fill="${ink}"${cell.isDim() ? ' opacity=".58"' : ""}`;
  const font = `${cell.isBold() ? ' font-weight="bold"' : ""}${decoration && ` text-decoration="${decoration}"`}`;
  return { paper, tint, font };
}

/** Left, top, right and bottom in eighths of a cell. Fonts leave gaps between these, so they are drawn as shapes. */
function shapesOf(character: string): number[][] | undefined {
  const [rising, growing] = ["▁▂▃▄▅▆▇".indexOf(character), "▏▎▍▌▋▊▉█".indexOf(character)];
  if (rising >= 0) return [[0, 7 - rising, 8, 8]];
  if (growing >= 0) return [[0, 0, growing + 1, 8]];
  const arms = { "─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "━": "LR", "┃": "UD" }[character];
  const joins = { "┏": "RD", "┓": "LD", "┗": "RU", "┛": "LU", "┿": "LRud", "┝": "Rud", "┥": "Lud" }[character];
  return (arms ?? joins)?.split("").map((arm) => {
    const [x, y] = arm === arm.toUpperCase() ? [1, 0.47] : [0.5, 0.23];
    const side = arm.toLowerCase();
    return [side === "l" ? 0 : 4 - x, side === "u" ? 0 : 4 - y, side === "r" ? 8 : 4 + x, side === "d" ? 8 : 4 + y];
  });
}

const round = (value: number) => Number(value.toFixed(1));
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export function toSvg(terminal: Terminal, title: string) {
  const boxes = new Map<string, number[][]>();
  const words: { x: number; end: number; y: number; style: string; text: string }[] = [];
  function addBox(style: string, x: number, y: number, [left = 0, top = 0, right = 8, bottom = 8]: number[]) {
    const box = [x + left / 8, y + top / 8, x + right / 8, y + bottom / 8] as const;
    const all = boxes.get(style) ?? [];
    const before = all.findLast(([, t, r = 0, b]) => t === box[1] && b === box[3] && r >= box[0]);
    if (before) before[2] = box[2];
    else boxes.set(style, [...all, [...box]]);
  }
  for (let y = 0; y < terminal.rows; y++) {
    for (let x = 0; x < terminal.cols; x++) {
      const cell = terminal.buffer.active.getLine(y)?.getCell(x);
      if (!cell) continue;
      const { paper, tint, font } = lookOf(cell);
      const text = cell.getChars().trim();
      if (paper) addBox(`fill="${paper}" class="paper"`, x, y, []);
      const shapes = text ? shapesOf(text) : [];
      for (const shape of shapes ?? []) addBox(tint, x, y, shape);
      if (shapes) continue;
      const last = words.at(-1);
      const continues =
        last?.y === y && last.end === x && last.style === tint + font && /^[!-~]+$/.test(last.text + text);
      if (continues) Object.assign(last, { end: x + 1, text: last.text + text });
      else words.push({ x, y, end: x + cell.getWidth(), style: tint + font, text });
    }
  }
  const [left, top] = [(x = 0) => round(margin + x * cellWidth), (y = 0) => round(margin + y * cellHeight)];
  const paths = [...boxes]
    .sort(([a], [b]) => Number(b.includes("paper")) - Number(a.includes("paper")))
    .map(([style, all]) => {
      const outline = all.map(([l, t, r, b]) => `M${left(l)} ${top(t)}H${left(r)}V${top(b)}H${left(l)}z`);
      return `<path ${style} d="${outline.join("")}"/>`;
    });
  const texts = words.map(({ x, end, y, style, text }) => {
    const length = text.length > 1 ? ` textLength="${round((end - x) * cellWidth)}"` : "";
    return `<text x="${left(x)}" y="${top(y) + 13.5}"${length} ${style}>${escaped(text)}</text>`;
  });
  const [width, height] = [left(terminal.cols) + margin, top(terminal.rows) + margin];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    ` font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="14">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="100%" height="100%" rx="8" fill="${palette.background}"/>`,
    ...paths,
    ...texts,
    "</svg>\n",
  ].join("\n");
}
