import { Box, Text } from "ink";
import type { ReactElement } from "react";
import { clip, type Line, paint } from "../../src/format/line.ts";

interface LinesProps {
  readonly lines: readonly Line[];
  readonly width: number;
  /** Draws them over whatever is there. */
  readonly at?: { readonly top: number; readonly left: number };
}

/** One Text a row, already cut to size: Ink is many times slower when it has to clip. */
export function Lines({ lines, width, at }: LinesProps): ReactElement {
  const rows = lines.map((row, position) => ({ position, text: paint(clip(row, width)) || " " }));
  return (
    <Box flexDirection="column" width={width} position={at ? "absolute" : "relative"} top={at?.top} left={at?.left}>
      {rows.map(({ position, text }) => (
        <Text key={position}>{text}</Text>
      ))}
    </Box>
  );
}
