export { timeAgo } from "../../src/text/time.ts";

import { formatTime } from "../../src/text/time.ts";

/** On this machine's clock, to the minute. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return formatTime(new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString(), "UTC").slice(0, 16);
}
