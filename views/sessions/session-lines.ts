import type { SessionEvent, SessionSummary } from "../../sessions/model.ts";
import { accent, bad, dim, good, joined, type Line, line, padded, spread, widthOf } from "../../src/format/line.ts";
import { shortCounts } from "../../src/format/values.ts";
import { counted } from "../../src/text/count.ts";
import { formatDuration, formatTime } from "../../src/text/time.ts";

/** On this machine's clock, to the minute. */
function localTime(iso: string): string {
  const time = new Date(iso);
  return formatTime(new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString(), "UTC").slice(0, 16);
}

const oneLine = (text: string): string => text.replace(/\s+/g, " ");

export function sessionLine({ startedAt, kind, commands, runs, firstCommand }: SessionSummary, width: number): Line {
  const size = runs > 0 ? good(counted(runs, "run")) : dim(commands > 1 ? `${commands} typed` : "");
  return spread(
    line(
      localTime(startedAt).slice(5),
      "  ",
      firstCommand ? oneLine(firstCommand) : dim(kind === "screen" ? "workbench" : kind),
    ),
    size,
    width,
  );
}

export function eventLine(event: SessionEvent): Line {
  const time = dim(localTime(event.at).slice(11) || "00:00");
  if (event.kind === "command") return line(" ", time, "  ", oneLine(event.text));
  const { action, outcome, target, run, counts, milliseconds } = event;
  const verdict =
    run !== undefined
      ? good(`✓ run ${run}`)
      : outcome === "planned"
        ? accent("plan")
        : outcome === "declined"
          ? dim(outcome)
          : bad(`✗ ${action}`);
  const isRefused = run === undefined && !["planned", "declined"].includes(outcome);
  const parts = [
    time,
    padded(verdict, Math.max(9, widthOf(verdict))),
    action === "undo" && "undo",
    target,
    isRefused ? bad(outcome.replaceAll("_", " ")) : counts && shortCounts(counts),
    dim(formatDuration(milliseconds)),
  ];
  return line(" ", joined(parts, "  "));
}
