import { type Line, line, toned } from "./line.ts";
import { isColour, type Tone } from "./theme.ts";

const opened: Readonly<Record<string, Tone>> = {
  1: "bold",
  2: "dim",
  4: "underline",
  7: "inverse",
  9: "strike",
  31: "red",
  32: "green",
  33: "yellow",
  34: "blue",
  35: "magenta",
  36: "cyan",
};

const closed: Readonly<Record<string, (tone: Tone) => boolean>> = {
  22: (tone) => tone === "bold" || tone === "dim",
  24: (tone) => tone === "underline",
  27: (tone) => tone === "inverse",
  29: (tone) => tone === "strike",
  39: isColour,
};

const styleCode = new RegExp(`${String.fromCharCode(27)}\\[(\\d+)m`);

/** One line that src/format or the line editor has styled. */
export function styled(text: string): Line {
  let tones: Tone[] = [];
  return text.split(styleCode).flatMap((piece, index) => {
    if (index % 2 === 0) return tones.reduce((row, tone) => toned(tone, row), line(piece));
    const tone = opened[piece];
    tones = tone ? [...tones, tone] : tones.filter((open) => !closed[piece]?.(open));
    return [];
  });
}

export function styledLines(text: string): Line[] {
  return text.split("\n").map(styled);
}
