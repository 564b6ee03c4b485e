/** Periods as SQL, in the period columns' own type. `row` is the alias of a row of the target. */
import { allOf, asZone, IN_UTC, ident, isoTime, literal } from "../../warehouse/sql.ts";
import type { EndStep, Target } from "./target.ts";

// A day early, so that 9999-01-01 counts in every zone.
const FAR_FUTURE = "9998-12-31 00:00:00+00";

export function periodLiteral(target: Target, text: string | null): string {
  return `${literal(text)}::${target.period.type}`;
}

/** The end of an open period while it is worked on, whatever the table stores. */
export function forever(target: Target): string {
  return periodLiteral(target, "infinity");
}

export function startOf(target: Target, row: string): string {
  return `${row}.${ident(target.roles.valid_from.name)}`;
}

export function storedEndOf(target: Target, row: string): string {
  return `${row}.${ident(target.roles.valid_to.name)}`;
}

/** The same in any session's zone. */
function endOfTimeSql(target: Target, text: string): string {
  if (target.period.type !== "timestamptz" || /:\d\d.*[-+a-z]/i.test(text)) return periodLiteral(target, text);
  return `(${literal(text)}::timestamp AT TIME ZONE ${literal(asZone(target.timeZone))})`;
}

/** A time of the period type, one step later or earlier. A day is one of the history's zone, in any session. */
export function shifted(target: Target, time: string, sign: "+" | "-", step: EndStep | undefined): string {
  if (!step) return time;
  const { type } = target.period;
  const clock = step === "day" ? `AT TIME ZONE ${literal(asZone(target.timeZone))}` : IN_UTC;
  const zone = type === "timestamptz" ? ` ${clock}` : "";
  return `(((${time})${zone} ${sign} ${type === "date" ? "1" : `interval '1 ${step}'`})${zone})`;
}

/** What the table stores for a version that stops at `stop`. Everywhere else, an end is exclusive. */
export function endToStore(target: Target, stop: string): string {
  return shifted(target, stop, "-", target.endStep);
}

function closedEndOf(target: Target, row: string): string {
  return shifted(target, storedEndOf(target, row), "+", target.endStep);
}

/** Never NULL. */
export function isOpen(target: Target, row: string): string {
  const end = storedEndOf(target, row);
  const stated = target.endOfTime ? ` OR ${end} = ${endOfTimeSql(target, target.endOfTime)}` : "";
  return `(${end} IS NULL OR ${end} >= ${periodLiteral(target, FAR_FUTURE)}${stated})`;
}

/** Exclusive, and infinity while open. */
export function endOf(target: Target, row: string): string {
  return `CASE WHEN ${isOpen(target, row)} THEN ${forever(target)} ELSE ${closedEndOf(target, row)} END`;
}

export function endsAfter(target: Target, row: string, time: string): string {
  return `(${isOpen(target, row)} OR ${closedEndOf(target, row)} > ${time})`;
}

export function covers(target: Target, row: string, time: string): string {
  return allOf([`${startOf(target, row)} <= ${time}`, endsAfter(target, row, time)]);
}

/** A period bound as ISO 8601 in UTC. The history's settings must be in force. */
export function periodIso(time: string): string {
  return isoTime(`(${time})::timestamptz`);
}

/** The reverse of `periodIso`. */
export function periodOfIso(target: Target, iso: string): string {
  return `(${iso})::timestamptz::${target.period.type}`;
}

/** Boundaries are whole days. */
export function isDaily({ period, endStep }: Target): boolean {
  return period.type === "date" || endStep === "day";
}

/** The least time between two boundaries, as an interval. A shorter version would end before it starts. */
export function tickOf({ period, endStep }: Target): string {
  if (period.type === "date") return "interval '1 day'";
  return `interval '${endStep ? `1 ${endStep}` : `${10 ** (6 - period.precision)} microseconds`}'`;
}

/** A timestamptz cut, never rounded, to what the period columns hold. */
export function cutToTick(target: Target, time: string): string {
  const { type } = target.period;
  if (isDaily(target)) return `(${time})::date::${type}`;
  return `date_bin(${tickOf(target)}, ${time}, '0001-01-01 00:00:00+00')::${type}`;
}

/**
 * The same for the times of rows, which must keep their order. Columns with no zone hold only the second of two
 * repeated hours, so a time in the first goes to the last tick before both.
 */
export function cutToPeriod(target: Target, time: string): string {
  const cut = cutToTick(target, time);
  if (target.period.type !== "timestamp" || isDaily(target) || target.timeZone === "UTC") return cut;
  return `CASE WHEN (${cut})::timestamptz > ${time} THEN date_trunc('hour', ${cut}) - ${tickOf(target)} ELSE ${cut} END`;
}

/** The window for `periodFault`: a key's rows, each after those that start before it. */
export function earlierRows(target: Target, row: string, key: string): string {
  return `(PARTITION BY ${key} ORDER BY ${startOf(target, row)}, ${endOf(target, row)}
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
}

/** What is wrong with a row's period, as text; NULL if nothing is. `window` names a window of `earlierRows`. */
export function periodFault(target: Target, row: string, window: string): string {
  const [start, end] = [startOf(target, row), endOf(target, row)];
  const reached = `max(${end}) OVER ${window}`;
  return `CASE WHEN ${start} IS NULL THEN 'no start' WHEN ${end} < ${start} THEN 'negative' WHEN ${end} = ${start} THEN 'empty'
    WHEN ${isOpen(target, row)} AND ${reached} = ${forever(target)} THEN 'open twice'
    WHEN ${reached} > ${start} THEN 'overlap' END`;
}
