import { useWindowSize } from "ink";
import { type ReactElement, useEffect, useState } from "react";
import {
  accent,
  atMost,
  clip,
  dim,
  good,
  hanging,
  type Line,
  line,
  padded,
  warning,
  widest,
} from "../../src/format/line.ts";
import { counted } from "../../src/text/count.ts";
import { formatDuration } from "../../src/text/time.ts";
import { forScreen } from "../draw/screen-words.ts";
import { useShell } from "../shell/hooks.ts";
import type { Notice } from "../shell/shell.ts";
import type { Task } from "../shell/tasks.ts";
import { useWatched } from "../shell/watched.ts";
import { Lines } from "./lines.tsx";
import { footerHeight } from "./screen.tsx";

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const tickMs = 200;

function taskLine({ step, startedAt, controller }: Task, now: number, keysWaiting: number, width: number): Line {
  const elapsed = now - startedAt;
  const time = elapsed < 1000 ? `${(elapsed / 1000).toFixed(1)} s` : formatDuration(elapsed);
  const advice = controller.signal.aborted ? "cancelling" : "ctrl+c cancels";
  const tail = `  ${time} · ${advice}${keysWaiting > 0 ? ` · ${counted(keysWaiting, "key")} waiting` : ""}`;
  const mark = spinner.charAt(Math.floor(elapsed / tickMs) % spinner.length);
  return line(accent(mark), " ", clip(step, width - tail.length - 2), dim(tail));
}

function noticeLines({ kind, text }: Notice, width: number, most: number): Line[] {
  return hanging(kind === "done" ? good("✓ ") : warning("! "), atMost(most, forScreen(text), width - 2));
}

/** Over the screen's bottom edge: slow work with its step and time, and the latest notice. Quick work never shows. */
export function Status(): ReactElement | null {
  const shell = useShell();
  const notice = useWatched(shell.notice);
  const { topId } = shell.layers;
  useWatched(shell.layers);
  // A task that has opened a dialog is waiting for the user, and is not work to show.
  const tasks = useWatched(shell.tasks).filter(({ holds }) => holds === undefined || holds === topId);
  const task = tasks.find(({ holds }) => holds !== undefined) ?? tasks[0];
  const [now, setNow] = useState(0);
  useEffect(() => {
    if (!task) return undefined;
    const timer = setInterval(() => setNow(performance.now()), tickMs);
    return () => clearInterval(timer);
  }, [task]);
  const { columns, rows } = useWindowSize();
  const room = columns - 6;
  const lines = [
    ...(notice ? noticeLines(notice, room, Math.min(6, rows - 5)) : []),
    ...(task && now > task.startedAt ? [taskLine(task, now, shell.keys.waiting, room)] : []),
  ];
  if (lines.length === 0 || rows < 8) return null;
  // One row lies in a pane's edge. More cover whole rows, so that no scraps of text show beside them.
  const [left, width] = lines.length > 1 ? [0, columns] : [2, widest(lines) + 2];
  const rule = lines.length > 1 ? [dim("─".repeat(width))] : [];
  const block = [...rule, ...lines.map((row) => padded(line(" ", row), width))];
  return <Lines lines={block} width={width} at={{ top: rows - footerHeight(columns, rows) - block.length, left }} />;
}
