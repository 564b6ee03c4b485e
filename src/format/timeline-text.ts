import { isLiveNow, type Timeline, type Version } from "../history/index.ts";
import { displayCell, displayKey, printable } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { indented } from "./grid.ts";
import { lines, type Page } from "./output.ts";
import { pad, textWidth } from "./width.ts";

const span = (from: string, to: string): number => Date.parse(to) - Date.parse(from);

function lasted(from: string, to: string): string {
  return Number.isNaN(span(from, to)) ? "" : formatDuration(span(from, to));
}

/** Versions and gaps to scale, from the first version until now. */
function timeBar({ versions, now, timeZone }: Timeline, { width, style }: Page): string[] {
  const start = versions[0]?.from ?? now;
  if (!(span(start, now) > 0)) return [];
  const label = formatTime(start, timeZone).slice(0, 10);
  const last = Math.max(10, Math.min(width - label.length - 9, 60));
  const place = (time: string): number => Math.min(last, Math.round((span(start, time) / span(start, now)) * last));
  const cells = Array.from({ length: last + 1 }, () => style.dim("·"));
  for (const [index, { from, to }] of versions.entries()) {
    cells.fill(style.green("━"), place(from), place(to ?? now));
    cells[place(to ?? now)] = "┥";
    cells[place(from)] = versions[index - 1]?.to === from ? "┿" : "┝";
  }
  if (versions.at(-1)?.to === null) cells[last] = style.green("▶");
  return [`${style.dim(label)} ${cells.join("")} ${style.dim("now")}`, ""];
}

function origin({ run, runId, recordedAt, recordedBy, backfilled }: Version, zone: string): string {
  const name = run === null ? runId !== null && `run id ${runId}` : `run ${run}`;
  const recorded =
    recordedAt !== null && `${backfilled ? "backfilled" : "recorded"} ${formatTime(recordedAt, zone).slice(0, 16)}`;
  return printable([name, [recorded, recordedBy].filter(Boolean).join(" by ")].filter(Boolean).join(", "));
}

/** Every value of the first version; of the others, what changed. */
function valueLines({ columns }: Timeline, version: Version, before: Version | undefined, { style }: Page): string[] {
  const width = Math.max(0, ...columns.map((name) => textWidth(printable(name))));
  return columns.flatMap((name, at) => {
    if (before && !version.changed.includes(name)) return [];
    const value = displayCell(version.values[at] ?? null);
    const text = before ? `${displayCell(before.values[at] ?? null)} → ${style.yellow(value)}` : value;
    return [`   ${style.dim(pad(printable(name), width))}  ${text}`];
  });
}

export function timelineText(timeline: Timeline, page: Page): string {
  const { versions, timeZone, now } = timeline;
  const { style } = page;
  const isNarrow = page.width < 120;
  const body = versions.flatMap((version, index) => {
    const { from, to, reasonStart } = version;
    const period = `${formatTime(from, timeZone)} → ${to === null ? "open" : formatTime(to, timeZone)}`;
    const mark = style[reasonStart === "I" ? "green" : "yellow"](reasonStart);
    const head = `${mark}  ${style.bold(period)}   ${style.dim(lasted(from, to ?? now))}`;
    const source = origin(version, timeZone);
    const next = versions[index + 1]?.from;
    const gap = to !== null && span(to, next ?? now) > 0;
    return [
      ...(isNarrow
        ? [head, ...(source ? [`   ${style.dim(source)}`] : [])]
        : [`${head}   ${style.dim(source)}`.trimEnd()]),
      ...valueLines(timeline, version, versions[index - 1], page),
      ...(gap ? [`${style.red("D")}  deleted for ${lasted(to, next ?? now)}${next ? "" : " so far"}`] : []),
    ];
  });
  const state = `${counted(versions.length, "version")} · ${isLiveNow(timeline) ? "live" : "deleted"}`;
  const key = displayKey(timeline.keyColumns, timeline.key);
  const heading = `${style.bold(printable(timeline.target))}   ${key}   ${style.dim(`${state} · ${printable(timeZone)}`)}`;
  return lines([heading, ...indented([...timeBar(timeline, page), ...body])]);
}
