/** Periods as SQL, in the period columns' own type. `row` is the alias of a row of the target. */
import { allOf, ident, isoTime, literal } from "../../warehouse/sql.ts";
import type { Target } from "./target.ts";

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

/** Never NULL. */
export function isOpen(target: Target, row: string): string {
  const end = storedEndOf(target, row);
  const stated = target.endOfTime ? ` OR ${end} = ${periodLiteral(target, target.endOfTime)}` : "";
  return `(${end} IS NULL OR ${end} >= ${periodLiteral(target, FAR_FUTURE)}${stated})`;
}

/** Infinity while open. */
export function endOf(target: Target, row: string): string {
  return `CASE WHEN ${isOpen(target, row)} THEN ${forever(target)} ELSE ${storedEndOf(target, row)} END`;
}

export function endsAfter(target: Target, row: string, time: string): string {
  const end = storedEndOf(target, row);
  return `(${target.endOfTime ? isOpen(target, row) : `${end} IS NULL`} OR ${end} > ${time})`;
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

/** The least time between two boundaries, as an interval. */
export function tickOf({ period }: Target): string {
  return `interval '${period.type === "date" ? "1 day" : `${10 ** (6 - period.precision)} microseconds`}'`;
}

/** A timestamptz cut, never rounded, to what the period columns hold. */
export function cutToPeriod(target: Target, time: string): string {
  const { type } = target.period;
  if (type === "date") return `(${time})::date`;
  return `date_bin(${tickOf(target)}, ${time}, '0001-01-01 00:00:00+00')::${type}`;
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
