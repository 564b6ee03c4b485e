import chalk, { Chalk, type ChalkInstance } from "chalk";
import { type Style, styleFor, wantsColour } from "./style.ts";

const colours = ["green", "yellow", "red", "cyan", "blue", "magenta"] as const;
export type Tone = (typeof colours)[number] | "bold" | "dim" | "underline" | "strike" | "inverse" | "selected";

export function isColour(tone: Tone): boolean {
  return (colours as readonly Tone[]).includes(tone);
}

/**
 * The terminal's own colours follow its theme, but its yellow fades on white and its blue on black, so where it has
 * 256 colours those two are mid-tones that read on both. Bold, dim and inverse are not colours and always stay.
 */
function createTheme(colour: boolean, rich: boolean): Readonly<Record<Tone, ChalkInstance>> {
  const shape = new Chalk({ level: 1 });
  const hue = new Chalk({ level: colour ? 2 : 0 });
  const selected = rich ? hue.bgAnsi256(25).ansi256(231) : hue.bgBlue.whiteBright;
  return {
    green: hue.green,
    yellow: rich ? hue.ansi256(172) : hue.yellow,
    red: hue.red,
    cyan: hue.cyan,
    blue: rich ? hue.ansi256(32) : hue.blue,
    magenta: hue.magenta,
    bold: shape.bold,
    dim: shape.dim,
    underline: shape.underline,
    strike: shape.strikethrough,
    inverse: shape.inverse,
    selected: colour ? selected : shape.inverse,
  };
}

export const theme = createTheme(wantsColour(process.stdout), chalk.level >= 2);

/** For text that src/format styles. `styled` turns its codes into tones, so the theme has the last word. */
export const formatStyle: Style = styleFor(true);
