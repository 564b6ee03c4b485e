import { useWindowSize } from "ink";
import { type ReactElement, use } from "react";
import { filled } from "../../src/format/layout.ts";
import {
  accent,
  bold,
  clip,
  dim,
  joined,
  type Line,
  line,
  plainText,
  type Size,
  spread,
  toned,
  warning,
  widthOf,
} from "../../src/format/line.ts";
import { capitalised } from "../../src/format/style.ts";
import type { WarehouseInfo } from "../../src/warehouse/warehouse.ts";
import { footerLines } from "../keys/commands.ts";
import { everywhereCommands } from "../keys/everywhere.ts";
import type { Input } from "../keys/key-queue.ts";
import { LayerContext, useInput, useShell } from "../shell/hooks.ts";
import type { Layer } from "../shell/layers.ts";
import { useWatched } from "../shell/watched.ts";
import { Lines } from "./lines.tsx";

interface ScreenProps extends Input {
  /** Only its own keys work, as all others are text. */
  readonly typing?: boolean;
  draw(size: Size): readonly Line[];
}

function screenTitle({ route }: Layer): string | undefined {
  if (!route) return undefined;
  if (route.screen === "preview" && route.request.kind === "mend") return route.request.title;
  if (route.screen === "blockers" && route.remarks.every(({ weight }) => weight)) return "Notices";
  if (route.screen === "period") return "Changes";
  return route.screen === "repl" ? "REPL" : capitalised(route.screen);
}

function headerLine(layers: readonly Layer[], info: WarehouseInfo | undefined, width: number): Line {
  const titles = layers.flatMap((layer) => screenTitle(layer) ?? []).slice(-Math.floor(width / 24));
  const trail = titles.map((title, index) => (index === titles.length - 1 ? bold(title) : dim(title)));
  const left = line(toned("selected", bold(" yore ")), " ", joined(trail, dim(" › ")));
  const where = info?.embedded ? warning("practice warehouse", width >= 76 && " · made-up data") : accent(info?.label);
  return spread(left, line(clip(where, Math.max(Math.floor(width / 2), width - widthOf(left) - 2)), " "), width);
}

/** A terminal that is tall but not wide has a second row for keys. */
export function footerHeight(columns: number, rows: number): number {
  return rows >= 36 && columns < 100 ? 2 : 1;
}

/** The frame of every screen: where you are, what `draw` gives, and the keys. */
export function Screen({ draw, typing, ...input }: ScreenProps): ReactElement | null {
  const shell = useShell();
  const { visible, top } = use(LayerContext);
  const layers = useWatched(shell.layers);
  const warehouse = useWatched(shell.warehouse);
  const notice = useWatched(shell.notice);
  const { columns: width, rows } = useWindowSize();
  const commands = typing ? input.commands : [...input.commands, ...everywhereCommands(shell, input.commands)];
  useInput({ ...input, commands });
  if (!visible) return null;
  const footerSize = { width: width - 2, height: footerHeight(width, rows) };
  const height = Math.max(1, rows - 1 - footerSize.height);
  const body = filled(draw({ width, height }), height);
  if (notice) body[height - 1] = underNotice(body[height - 1] ?? []);
  const footer = footerLines(top ? commands : [], footerSize).map((row) => line(" ", row));
  const lines = [headerLine(layers, warehouse?.info, width), ...body, ...footer].slice(0, rows);
  return <Lines lines={top ? lines : lines.map(faded)} width={width} />;
}

/** Behind a dialog. */
function faded(row: Line): Line {
  return row.map((span) => ({ ...span, tones: ["dim"] }));
}

/** A notice lies in the last row, and must leave no scraps of text beside it. Of that row, only a pane's edge stays. */
function underNotice(row: Line): Line {
  const edge = /^[╰┗─]/.test(plainText(row)) ? row[0] : undefined;
  if (!edge) return [];
  return row.map((span) => {
    if (/^[╰┗─━╯┛]+$/.test(span.text)) return span;
    return { ...span, tones: edge.tones, text: (edge.text === "┗" ? "━" : "─").repeat(span.width) };
  });
}
