import { formatCount } from "./count.ts";

const clocks = new Map<string, Intl.DateTimeFormat>();

/** `2026-03-01 08:00:00` on the zone's clocks. UTC is worked out without Intl, which is slow to start. */
function wallClock(time: Date, zone: string): string {
  const utc = time.toISOString().slice(0, 19).replace("T", " ");
  if (/^(Etc\/)?(UTC|GMT)$/i.test(zone)) return utc;
  // PostgreSQL reads the sign of an offset the POSIX way round, and Intl the ISO way.
  if (/^[+-]/.test(zone)) throw new RangeError(zone);
  let clock = clocks.get(zone);
  // Swedish writes dates as ISO 8601 does.
  clock ??= new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "medium" });
  clocks.set(zone, clock);
  return clock.format(time);
}

/** One of yore's own times in a zone, as short as it can be said: the date alone at midnight, seconds only if any. */
export function formatTime(iso: string, zone: string): string {
  const time = new Date(iso);
  if (Number.isNaN(time.getTime())) return iso;
  try {
    return wallClock(time, zone).replace(/ 00:00:00$|:00$/, "");
  } catch {
    // PostgreSQL knows zones that Intl does not. The Z says that this time is not in that zone.
    return `${wallClock(time, "UTC")}Z`;
  }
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
