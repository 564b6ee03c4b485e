import { formatCount } from "./count.ts";

/** A zone's rules as the server has them. All numbers are seconds. */
export interface ZoneOffsets {
  /** From each of these times on, the zone's clocks are this far ahead of UTC. */
  readonly changes: readonly (readonly [from: number, offset: number])[];
  readonly until: number;
}

const zones = new Map<string, ZoneOffsets>();
const isUtc = (zone: string): boolean => /^(Etc\/)?(UTC|GMT)$/i.test(zone);

export function knowsZone(zone: string): boolean {
  return isUtc(zone) || zones.has(zone);
}

export function rememberZone(zone: string, offsets: ZoneOffsets): void {
  zones.set(zone, offsets);
}

/** How many milliseconds the zone's clocks are ahead of UTC at a time, if that is known. */
export function offsetAt(time: number, zone: string): number | undefined {
  if (isUtc(zone)) return 0;
  const known = zones.get(zone);
  if (!known) return undefined;
  const offset = time < known.until * 1000 ? known.changes.findLast(([from]) => from * 1000 <= time)?.[1] : undefined;
  return offset === undefined ? undefined : offset * 1000;
}

/** One of yore's own times in a zone, as short as it can be said: the date alone at midnight, seconds only if any. */
export function formatTime(iso: string, zone: string): string {
  const time = Date.parse(iso);
  if (Number.isNaN(time)) return iso;
  const offset = offsetAt(time, zone);
  const clock = new Date(time + (offset || 0)).toISOString().slice(0, -5).replace("T", " ");
  // The Z says that this time is not in that zone.
  return offset === undefined ? `${clock}Z` : clock.replace(/ 00:00:00$|:00$/, "");
}

export function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  // A day that loses an hour to daylight saving is still a day.
  if (seconds < 23 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${formatCount(Math.round(seconds / 86_400))} d`;
}

export function timeAgo(iso: string): string {
  const elapsed = Date.now() - Date.parse(iso);
  return elapsed < 60_000 ? "just now" : `${formatDuration(Math.max(elapsed, 120_000))} ago`;
}
