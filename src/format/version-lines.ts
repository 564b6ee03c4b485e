import type { Timeline, Version } from "../history/index.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { aligned } from "./layout.ts";
import {
  accent,
  atMost,
  bad,
  dim,
  good,
  hanging,
  joined,
  type Line,
  line,
  spaces,
  warning,
  widest,
  widthOf,
} from "./line.ts";
import type { RecordField } from "./record.ts";
import { cellLine, changeLine } from "./values.ts";

/** One version in the list: the rows that the cursor covers, and the gap after it, if any. */
export interface VersionBlock {
  readonly rows: readonly Line[];
  readonly gap?: Line;
}

function duration(from: string, to: string): string {
  const milliseconds = Date.parse(to) - Date.parse(from);
  return Number.isNaN(milliseconds) ? "" : formatDuration(Math.max(0, milliseconds));
}

function runLabel({ run, runId }: Version): string {
  return run !== null ? `run ${run}` : runId !== null ? `id ${runId}` : "";
}

/** All values of a first version, and what changed in a later one. */
function story({ columns, versions }: Timeline, index: number): Line {
  const [earlier, version] = [versions[index - 1], versions[index]];
  const parts = columns.flatMap((name, at) => {
    const value = version?.values[at] ?? null;
    if (!earlier) return [line(dim(name), " ", cellLine(value))];
    return version?.changed.includes(name) ? [line(name, " ", changeLine(earlier.values[at] ?? null, value, 64))] : [];
  });
  return parts.length > 0 ? joined(parts.slice(0, 12), dim(" · ")) : dim("the same values");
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

/** With `before`, each version is marked by how it differs from that timeline. */
export function versionBlocks(timeline: Timeline, width: number, before?: Timeline): VersionBlock[] {
  const { versions, timeZone, now } = timeline;
  const facts = aligned(
    versions.map((version) => [
      version.reasonStart === "I" ? good("I") : warning("U"),
      formatTime(version.from, timeZone),
      line(dim("→ "), version.to === null ? good("open") : formatTime(version.to, timeZone)),
      dim(duration(version.from, version.to ?? now)),
      line(dim(!isPlanned(version, before) && runLabel(version)), version.backfilled && accent(" backfill")),
      before && planMark(version, before),
      "",
    ]),
    [3],
  );
  const isRoomy = width - widest(facts) >= 44;
  return versions.map(({ to }, index) => {
    const next = versions[index + 1]?.from;
    const lead = (isRoomy && facts[index]) || spaces(3);
    const told = hanging(lead, atMost(index > 0 ? 2 : 1, story(timeline, index), width - widthOf(lead) - 3));
    const rows = isRoomy ? told : [line(facts[index]), ...told];
    if (to === null || (next === undefined ? to > now : to >= next)) return { rows };
    return { rows, gap: bad("·  ", next ? `deleted for ${duration(to, next)}` : `deleted ${duration(to, now)} ago`) };
  });
}

export function versionRecord({ columns, versions }: Timeline, index: number): RecordField[] {
  const [earlier, version] = [versions[index - 1], versions[index]];
  return columns.map((name, at) => ({
    name,
    value: version?.values[at] ?? null,
    old: version?.changed.includes(name) ? (earlier?.values[at] ?? null) : undefined,
  }));
}

/** Who wrote it down and when, which for a backfill is long after it held. */
export function provenance(version: Version, zone: string, before?: Timeline): string {
  if (isPlanned(version, before)) return "not written yet";
  const { recordedAt, recordedBy, backfilled, runId, run } = version;
  if (recordedAt === null) return "not in the ledger";
  const external = runId !== null && runId !== String(run) ? `, id ${runId}` : "";
  return `${backfilled ? "backfilled" : "recorded"} ${formatTime(recordedAt, zone)} by ${recordedBy}${external}`;
}
