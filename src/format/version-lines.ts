import { isLiveNow, type RunKind, type Timeline, type Version } from "../history/index.ts";
import { displayKey } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { valueChanges } from "./json-paths.ts";
import { aligned } from "./layout.ts";
import type { Part } from "./line.ts";
import {
  accent,
  atMost,
  bad,
  bold,
  dim,
  good,
  hanging,
  joined,
  type Line,
  line,
  padded,
  printed,
  spaces,
  spread,
  warning,
  widest,
  widthOf,
} from "./line.ts";
import type { Page } from "./output.ts";
import type { RecordField } from "./record.ts";
import { changedFirst } from "./record.ts";
import { timelineChart } from "./time-bar.ts";
import { cellLine, pathLine } from "./values.ts";

/** One version in the list: the rows that the cursor covers, and the gap after it, if any. */
export interface VersionBlock {
  readonly rows: readonly Line[];
  readonly gap?: Line;
}

export function timelineHeading(timeline: Timeline, width: number): Line {
  const { target, keyColumns, key, versions, timeZone } = timeline;
  const state = versions.length === 0 ? dim("no such key yet") : isLiveNow(timeline) ? good("live") : bad("deleted");
  const facts = line(counted(versions.length, "version"), dim(" · "), state, dim(` · ${timeZone} `));
  const whose = line(" ", bold(displayKey(keyColumns, key)));
  // The first few letters of the table's name would only be its schema's.
  const hasRoom = width - widthOf(whose) - widthOf(facts) >= Math.min(widthOf(target), 16) + 6;
  return spread(line(whose, hasRoom && line(dim("  in "), target)), facts, width);
}

export function duration(from: string, to: string): string {
  const milliseconds = Date.parse(to) - Date.parse(from);
  return Number.isNaN(milliseconds) ? "" : formatDuration(Math.max(0, milliseconds));
}

export function runLabel({ run, runId }: Version): string {
  return run !== null ? `run ${run}` : runId !== null ? `id ${runId}` : "";
}

/** How a version came to be, where that was not by a plain load. */
function originOf({ runKind, backfilled }: Version): string | undefined {
  const mends: Partial<Record<RunKind, string>> = { correct: "corrected", repair: "repaired", retract: "restored" };
  return (runKind && mends[runKind]) ?? (backfilled ? "backfilled" : undefined);
}

/** All values of a first version, and what changed in a later one, each beside its name. */
function story({ columns, versions }: Timeline, index: number, width: number): Part[][] {
  const [earlier, version] = [versions[index - 1], versions[index]];
  const parts = columns.flatMap((name, at): Part[][] => {
    const value = version?.values[at] ?? null;
    if (!earlier) return [[dim(name), cellLine(value)]];
    const changes = version?.changed.includes(name) ? valueChanges(name, earlier.values[at] ?? null, value) : [];
    return changes.map((change) => [change.path, pathLine({ ...change, path: "" }, width)]);
  });
  return parts.length > 0 ? parts : [[dim("the same values")]];
}

/** The plan whose `before` this is would add it. */
export function isPlanned({ from }: Version, before: Timeline | undefined): boolean {
  return before?.versions.every((old) => old.from !== from) ?? false;
}

/** How a plan would touch a version: it is new, or it ends at another time or holds other values. */
function planMark(version: Version, before: Timeline): Line {
  const old = before.versions.find(({ from }) => from === version.from);
  if (!old) return good("+ new");
  const isSame = old.to === version.to && old.values.every((value, at) => value === version.values[at]);
  return isSame ? [] : warning("~ altered");
}

/** `marked` names a version that no plain load wrote. With `before`, each says how it differs from that timeline. */
function periodLines({ versions, timeZone, now }: Timeline, marked: boolean, before?: Timeline): Line[] {
  const starts = versions.map(({ from }) => formatTime(from, timeZone));
  const width = widest(starts);
  return aligned(
    versions.map((version, index) => [
      version.reasonStart === "I" ? good("I") : warning("U"),
      line(
        padded(starts[index], width),
        dim(" → "),
        version.to === null ? good("open") : formatTime(version.to, timeZone),
      ),
      dim(duration(version.from, version.to ?? now)),
      line(
        dim(!isPlanned(version, before) && runLabel(version)),
        marked && originOf(version) && accent(" ", originOf(version)),
      ),
      before && planMark(version, before),
      "",
    ]),
    [3],
  );
}

function noteLines({ note }: Version): Line[] {
  return note ? [line(accent("note "), note)] : [];
}

function gapAfter({ versions, now }: Timeline, index: number): Line | undefined {
  const [to, next] = [versions[index]?.to, versions[index + 1]?.from];
  if (!to || (next === undefined ? to > now : to >= next)) return undefined;
  return bad("D  ", next ? `deleted for ${duration(to, next)}` : `deleted ${duration(to, now)} ago`);
}

/** Each version in a row or two, for a screen. */
export function versionBlocks(timeline: Timeline, width: number, before?: Timeline): VersionBlock[] {
  const periods = periodLines(timeline, true, before);
  const isRoomy = width - widest(periods) >= 44;
  return timeline.versions.map((version, index) => {
    const period = line(periods[index]);
    const lead = isRoomy ? period : spaces(3);
    const parts = joined(
      story(timeline, index, 64)
        .slice(0, 12)
        .map((pair) => joined(pair, " ")),
      dim(" · "),
    );
    const told = hanging(lead, atMost(index > 0 ? 2 : 1, parts, width - widthOf(lead) - 3));
    const noted = noteLines(version).map((row) => line(spaces(widthOf(lead)), row));
    return { rows: [...(isRoomy ? [] : [period]), ...told, ...noted], gap: gapAfter(timeline, index) };
  });
}

/** The same with a row for each value, for a command's output. */
export function timelineText(timeline: Timeline, page: Page): string {
  const width = Math.min(page.width, 100) - 2;
  const periods = periodLines(timeline, false);
  const versions = timeline.versions.flatMap((version, index) => {
    const [period, gap] = [line(periods[index]), gapAfter(timeline, index)];
    const origin = dim(provenance(version, timeline.timeZone));
    const isRoomy = widthOf(period) + widthOf(origin) + 3 < page.width;
    const below = [
      ...(isRoomy ? [] : [origin]),
      ...aligned(story(timeline, index, Number.POSITIVE_INFINITY)),
      ...noteLines(version),
    ];
    return [line(period, isRoomy && origin), ...below.map((row) => line("   ", row)), ...(gap ? [gap] : [])];
  });
  const body = [...timelineChart({ shown: timeline, current: -1 }, width - 1, 4), [], ...versions];
  return printed([timelineHeading(timeline, width + 2).slice(1), ...body.map((row) => line("  ", row))], page);
}

export function versionRecord({ columns, versions }: Timeline, index: number): RecordField[] {
  const [earlier, version] = [versions[index - 1], versions[index]];
  const fields = columns.map((name, at) => ({
    name,
    value: version?.values[at] ?? null,
    old: version?.changed.includes(name) ? (earlier?.values[at] ?? null) : undefined,
  }));
  return changedFirst(fields);
}

/** Who wrote it down and when, which for a backfill is long after it held. */
export function provenance(version: Version, zone: string, before?: Timeline): string {
  if (isPlanned(version, before)) return "not written yet";
  const { recordedAt, recordedBy, runId, run } = version;
  if (recordedAt === null) return "not in the ledger";
  const external = runId !== null && runId !== String(run) ? `, id ${runId}` : "";
  return `${originOf(version) ?? "recorded"} ${formatTime(recordedAt, zone)} by ${recordedBy}${external}`;
}
