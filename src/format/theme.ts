import type { ChalkInstance } from "chalk";
import { hasMidTones, type Style, styleFor, terminalStyle, wantsColour } from "./style.ts";

const colours = ["green", "yellow", "red", "cyan", "blue", "magenta"] as const;
export type Tone = (typeof colours)[number] | "bold" | "dim" | "underline" | "strike" | "inverse" | "selected";

export function isColour(tone: Tone): boolean {
  return (colours as readonly Tone[]).includes(tone);
}

/** Bold, dim and inverse are not colours and always stay. */
function createTheme(colour: boolean): Readonly<Record<Tone, ChalkInstance>> {
  const [shape, hue] = [styleFor(true), terminalStyle(colour)];
  const selected = hasMidTones ? hue.bgAnsi256(25).ansi256(231) : hue.bgBlue.whiteBright;
  return {
    green: hue.green,
    yellow: hue.yellow,
    red: hue.red,
    cyan: hue.cyan,
    blue: hue.blue,
    magenta: hue.magenta,
    bold: shape.bold,
    dim: shape.dim,
    underline: shape.underline,
    strike: shape.strikethrough,
    inverse: shape.inverse,
    selected: colour ? selected : shape.inverse,
  };
}

export const theme = createTheme(wantsColour(process.stdout));

/** For text that src/format styles. `styled` turns its codes into tones, so the theme has the last word. */
export const formatStyle: Style = styleFor(true);
