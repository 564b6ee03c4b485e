/** Where clocks are put forward or back, a local time may not exist or may exist twice, and the server would guess. */
const localTime = /^(\d{4})-(\d\d)-(\d\d)[ T](\d\d?):(\d\d)[\d:.]*(?: ([AP])M)?(?: (\w+\/[\w/-]+))?$/;
const hour = 3_600_000;

type OffsetAt = (time: number) => number;

/** Gives a check of times in `timeReader`'s form, which says what is odd about one. */
export function localTimeCheck(defaultZone: string): (text: string) => string | undefined {
  const zones = new Map<string, OffsetAt>();
  const days = new Map<string, readonly number[]>();
  return (text) => {
    const [found, year, month, day, hours, minutes, half, zone = defaultZone] = localTime.exec(text) ?? [];
    if (!found) return undefined;
    const offsetAt = zones.get(zone) ?? offsetsOf(zone);
    zones.set(zone, offsetAt);
    const midnight = Date.UTC(Number(year), Number(month) - 1, Number(day));
    const offsets = days.get(zone + midnight) ?? [offsetAt(midnight - 24 * hour), offsetAt(midnight + 48 * hour)];
    days.set(zone + midnight, offsets);
    if (offsets[0] === offsets[1]) return undefined;
    const clockHours = half ? (Number(hours) % 12) + (half === "P" ? 12 : 0) : Number(hours);
    const local = midnight + clockHours * hour + Number(minutes) * 60_000;
    const readings = offsets.filter((offset) => offsetAt(local - offset) === offset).length;
    return readings === 1 ? undefined : `${readings === 0 ? "does not exist" : "comes twice"} in ${zone}`;
  };
}

function offsetsOf(timeZone: string): OffsetAt {
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
    return (time) => {
      const [, sign = "+", hours = 0, minutes = 0] = /GMT([-+])(\d+):(\d+)/.exec(format.format(time)) ?? [];
      return Number(`${sign}1`) * (Number(hours) * hour + Number(minutes) * 60_000);
    };
  } catch {
    // A fixed offset such as <+02>-02, or a name that the server will refuse.
    return () => 0;
  }
}
