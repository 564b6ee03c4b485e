import { formatDuration, formatTime } from "../../src/text/time.ts";

export function timeAgo(iso: string): string {
  const elapsed = Date.now() - Date.parse(iso);
  return elapsed < 60_000 ? "just now" : `${formatDuration(Math.max(elapsed, 120_000))} ago`;
}

/** On this machine's clock, to the minute. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return formatTime(new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString(), "UTC").slice(0, 16);
}
